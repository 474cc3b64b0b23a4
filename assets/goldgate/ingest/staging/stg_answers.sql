/*
kind = "view"
about = """One row per version of a reviewer's feedback or of a final, placed on the run that was reviewed. \
The review rules read only this, so their cost does not grow with the judge's output."""

[columns]
source = ["text", "Where it was read from."]
feedback_id = ["text", "The feedback."]
observed_at = ["timestamptz", "When Goldgate read this version."]
is_current = ["boolean", "Whether this is the newest version of a row that still exists."]
run_id = ["text", "The reviewed run. For a thread, the turn at which it is frozen."]
person = ["text", "Its author. Only a final can have none."]
key = ["text", "The key that it answers or settles."]
is_final = ["boolean", "Whether it is meant to settle that key."]
score = ["double", "Its score."]
value = ["json", "Its label or text, unredacted."]
comment = ["text", "Its comment, unredacted."]
correction = ["json", "Its correction, unredacted."]
created_at = ["timestamptz", "When it was written."]
modified_at = ["timestamptz", "When it took this form."]
*/
with by_people as not materialized (
    from stg_feedback anti join stg_check_answers using (id, observed_at) where is_by_person
),

revisions as (
    select id, max(observed_at) as last_observed_at from by_people semi join revised_by_people using (id) group by id
),

versions as (
    select *, coalesce(observed_at = last_observed_at, true) as is_current
    from by_people
    left join revisions using (id)
    where not is_deleted
),

threads as (select distinct thread_id, run_id from review_items where is_thread),

-- LangSmith writes a thread's final on its latest turn, which may be past the frozen one.
later_turns as (
    select turn_id, run_id from thread_turns where position > 0 and turn_id not in (select run_id from review_items)
)

select
    versions.source,
    versions.id as feedback_id,
    observed_at,
    is_current,
    coalesce(threads.run_id, later_turns.run_id, versions.run_id) as run_id,
    person,
    rubric_key(key) as key,
    is_final,
    score,
    value,
    comment,
    correction,
    created_at,
    coalesce(modified_at, created_at) as modified_at
from versions
left join stg_people as people on people.id = author_id
left join threads using (thread_id)
left join later_turns on later_turns.turn_id = versions.run_id and is_final
where coalesce(threads.run_id, versions.run_id) is not null and (is_final or person is not null)
