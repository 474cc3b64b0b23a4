/*
kind = "view"
about = """One row per version of feedback that a person gave in a known-answer check. Feedback does not say \
which queue it came from, so this goes by when it was written, and by whom."""

[columns]
id = ["text", "The feedback."]
observed_at = ["timestamptz", "When Goldgate read this version."]
*/
with checks as (
    select item_id, run_id, added_at as began_at, completed_by from stg_assignments where role = 'known_answer'
),

-- A run that is sent back for review is no longer a check, until another round takes it.
periods as (
    select checks.*, min(later.added_at) as ended_at
    from checks
    left join (from stg_assignments where role not in ('known_answer', 'adjudication')) as later
        on later.run_id = checks.run_id and later.added_at > began_at
    group by all
),

takers as (
    select distinct item_id, person
    from (select item_id, unnest(completed_by) as id from checks)
    join stg_people using (id)
)

select distinct said.id, said.observed_at
from stg_feedback as said
join periods using (run_id)
left join stg_people as people on people.id = author_id
left join takers using (item_id, person)
where is_by_person
    and not is_final
    -- An edit of an earlier answer is a change of mind, unless its author took the check.
    and if(takers.item_id is null, created_at, coalesce(modified_at, created_at)) >= began_at
    and coalesce(modified_at, created_at) < coalesce(ended_at, 'infinity')
