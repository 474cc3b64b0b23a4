/*
kind = "view"
about = "One row per queue item, read or just added: what sent it, when it came, and when it left."
*/
with sent as (
    select queue_id, coalesce(thread_id, run_id) as subject, arg_max(reasons[1], observed_at) as reason
    from live(raw_queueings)
    group by all
),

seen as (
    select
        item_id,
        items.queue,
        items.role,
        items.reviewers,
        items.run_id,
        items.thread_id,
        items.start_time,
        items.status,
        items.completed_by,
        case
            when added_by = 'rule' then concat_ws(' ', 'rule', coalesce(rules.name, rule_id))
            when added_by = 'person' then 'by hand'
            else coalesce('goldgate ' || sent.reason, 'api')
        end as source,
        coalesce(added_at, items.start_time, changed_at) as added_at,
        completed_at,
        if(items.status = 'open', null, greatest(added_at, coalesce(completed_at, changed_at))) as left_at
    from stg_assignments as items
    left join latest(stg_rules) as rules on rules.id = items.rule_id
    left join sent on sent.queue_id = items.queue_id and sent.subject = coalesce(items.thread_id, items.run_id)
),

last_news as (select queue_id, max(observed_at) as observed_at from stg_assignment_versions group by queue_id),

-- A job reads the queues before it adds to them. Reading them again would rebuild the whole gate.
just_added as (
    select distinct on (queue_id, coalesce(thread_id, run_id))
        added.id as item_id,
        queues.queue,
        queues.role,
        queues.reviewers,
        if(thread_id is null, run_id, null) as run_id,
        thread_id,
        runs.start_time,
        'open' as status,
        []::text[] as completed_by,
        'goldgate ' || reasons[1] as source,
        added.observed_at as added_at
    from live(raw_queueings) as added
    join stg_queues as queues using (queue_id)
    left join last_news using (queue_id)
    left join (select run_id, start_time from runs) as runs using (run_id)
    where status = 'added'
        and added.observed_at > greatest(last_news.observed_at, current_date - 1)
        and (queues.queue, coalesce(thread_id, run_id))
            not in (select (queue, coalesce(thread_id, run_id)) from seen where status = 'open')
    order by added.observed_at desc, added.id
)

from seen union all by name from just_added
