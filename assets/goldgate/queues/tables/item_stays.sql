/*
kind = "view"
about = "One row per queue item: what sent it, when it came, and when it left."
*/
with sent as (
    select queue_id, coalesce(thread_id, run_id) as subject, arg_max(reasons[1], observed_at) as reason
    from live(raw_queueings)
    group by all
)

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
