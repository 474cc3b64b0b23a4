/*
kind = "internal"
about = """One row per run in review, reviewer, and queue in which they completed it. \
Someone who answered and completed nothing has one row too."""
key = ["run_id", "person", "queue_id"]

[columns]
run_id = ["text", "The run."]
person = ["text", "The reviewer."]
queue_id = ["text", "The queue. `inline` if they reviewed the run before any queue asked for that, and otherwise `none`."]
missing_keys = ["text[]", "The keys that they had to answer there and did not. Null if there are none."]
is_counted = ["boolean", "Whether they answered one of its keys and, in a queue, all that they had to."]
reviewed_at = ["timestamptz", "When they last answered."]
finished_at = ["timestamptz", "When they finished, as near as is known."]
completed_at = ["timestamptz", "When its first item was completed."]
*/
with given as (
    select
        run_id,
        person,
        min(created_at) as began_at,
        max(created_at) as ended_at,
        max(answered_at) as reviewed_at,
        count_if(is_valid) as n_valid
    from latest_answers
    group by all
),

completions as (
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

in_review as (
    select run_id, min(if(role in ('adjudication', 'inline'), 'infinity', coalesce(added_at, '-infinity'))) as queued_at
    from review_items
    group by run_id
),

placed as materialized (
    select
        run_id,
        person,
        coalesce(
            queue_id,
            -- An example from format 1 was approved when inline reviews were not read, and stays as it was.
            if(began_at < queued_at and coalesce(ended_at > inherited.observed_at, true), 'inline', 'none')
        ) as queue_id,
        coalesce(n_valid, 0) < (select count(*) from rubric) as may_have_gaps,
        reviewed_at,
        coalesce(finished_at, ended_at, completed_at) as finished_at,
        completed_at
    from completions
    full join given using (run_id, person)
    join in_review using (run_id)
    left join live(raw_inherited_examples) as inherited on inherited.id = run_id
),

in_conditions as (select unnest(list_concat(required_if.rules, visible_if.rules)).key as key from queue_keys),

conditions as (
    select run_id, person, map(list(key), list(given_score)) as scores
    from latest_answers
    semi join in_conditions using (key)
    group by all
),

unsure as (from placed where may_have_gaps),

gaps as (
    select
        run_id,
        person,
        queue_id,
        count(*) as n_unanswered,
        list(key) filter (is_needed(asked, scores, finished_at)) as missing_keys
    from unsure
    join queue_keys as asked using (queue_id)
    anti join (from latest_answers semi join unsure using (run_id) where is_valid) using (run_id, person, key)
    left join conditions using (run_id, person)
    group by all
)

select
    *,
    coalesce(n_keys, 0) > coalesce(n_unanswered, 0) and (queue_id = 'inline' or missing_keys is null) as is_counted
from placed
left join gaps using (run_id, person, queue_id)
left join (select queue_id, count(*) as n_keys from queue_keys group by queue_id) using (queue_id)
