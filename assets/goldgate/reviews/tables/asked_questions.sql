/*
kind = "internal"
about = "One row per run, reviewer who completed it, and key that they were asked."
key = ["run_id", "person", "key"]

[columns]
run_id = ["text", "The run."]
person = ["text", "The reviewer."]
key = ["text", "The rubric key."]
is_missing = ["boolean", "Whether they had to answer it and did not."]
is_counted = ["boolean", "Whether it was asked in a queue where their review counts."]
completed_at = ["timestamptz", "When the first item that asked it was completed."]
*/
with completions as (
    select run_id, queue_id, coalesce(people.person, completer.id) as person, min(completed_at) as completed_at
    from review_items, unnest(completed_by) as completer(id)
    left join stg_people as people using (id)
    where role != 'adjudication'
    group by all
),

given as (
    select run_id, person, map(list(key), list(given_score)) as scores
    from latest_answers
    group by all
),

questions as (
    select
        completions.*,
        asked.key,
        coalesce(answer.is_valid, false) as is_answered,
        is_needed(asked, given.scores) and not is_answered as is_missing
    from completions
    join queue_keys as asked using (queue_id)
    left join given using (run_id, person)
    left join latest_answers as answer using (run_id, person, key)
),

judged as (
    select *, bool_or(is_answered) over review and not bool_or(is_missing) over review as is_counted
    from questions
    window review as (partition by run_id, person, queue_id)
)

select
    run_id,
    person,
    key,
    bool_or(is_missing) as is_missing,
    bool_or(is_counted) as is_counted,
    min(completed_at) as completed_at
from judged
group by all
