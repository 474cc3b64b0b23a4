/*
kind = "internal"
about = "One row per run, reviewer who completed it or reviewed it inline, and key that they were asked."
key = ["run_id", "person", "key"]

[columns]
run_id = ["text", "The run."]
person = ["text", "The reviewer."]
key = ["text", "The rubric key."]
is_missing = ["boolean", "Whether they had to answer it and did not."]
is_counted = ["boolean", "Whether it was asked in a queue where their review counts, or they answered inline."]
is_inline = ["boolean", "Whether they reviewed the run before any queue asked for that."]
finished_at = ["timestamptz", "When they finished, as near as is known."]
completed_at = ["timestamptz", "When the first item that asked it was completed."]
*/
with given as (
    select run_id, person, min(created_at) as began_at, max(created_at) as ended_at from latest_answers group by all
),

in_conditions as (select unnest(list_concat(required_if.rules, visible_if.rules)).key as key from queue_keys),

conditions as (
    select run_id, person, map(list(key), list(given_score)) as scores
    from latest_answers
    semi join in_conditions using (key)
    group by all
),

in_queues as (
    select
        items.run_id,
        items.queue_id,
        coalesce(people.person, items.id) as person,
        min(items.completed_at) as completed_at,
        min(own.completed_at) as finished_at
    from (select item_id, run_id, queue_id, role, completed_at, unnest(completed_by) as id from review_items) as items
    left join stg_people as people using (id)
    left join stg_completions as own using (item_id, id)
    where role != 'adjudication'
    group by all
),

first_queued as (
    select run_id, min(coalesce(added_at, '-infinity')) as queued_at
    from review_items
    where role not in ('adjudication', 'inline')
    group by run_id
),

unasked as materialized (
    from given left join first_queued using (run_id) where began_at < coalesce(queued_at, 'infinity')
),

-- An example from format 1 was approved when inline reviews were not read, and stays as it was.
inline as (
    select run_id, 'inline' as queue_id, person
    from unasked
    semi join review_items using (run_id)
    anti join in_queues using (run_id, person)
    left join live(raw_inherited_examples) as inherited on inherited.id = run_id
    where coalesce(ended_at > inherited.observed_at, true)
),

questions as (
    select
        completions.* replace (coalesce(finished_at, ended_at, completed_at) as finished_at),
        asked.key,
        coalesce(answer.is_valid, false) as is_answered,
        not is_answered and is_needed(asked, scores, coalesce(finished_at, ended_at, completed_at)) as is_missing
    from (from in_queues union all by name from inline) as completions
    left join given using (run_id, person)
    left join conditions using (run_id, person)
    join queue_keys as asked using (queue_id)
    left join latest_answers as answer using (run_id, person, key)
),

-- A review that answers nothing, or that leaves out a required key in a queue.
uncounted as (
    select run_id, person, queue_id, true as is_uncounted
    from questions
    join (select queue_id, count(*) as n_keys from queue_keys group by queue_id) using (queue_id)
    where not is_answered
    group by run_id, person, queue_id, n_keys
    having count(*) = n_keys or (queue_id != 'inline' and bool_or(is_missing))
)

select
    run_id,
    person,
    key,
    bool_or(is_missing) as is_missing,
    bool_or(is_uncounted is null) as is_counted,
    bool_or(queue_id = 'inline') as is_inline,
    max(finished_at) as finished_at,
    min(completed_at) as completed_at
from questions
left join uncounted using (run_id, person, queue_id)
group by all
