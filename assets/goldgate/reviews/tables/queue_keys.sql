/*
kind = "view"
about = "One row per rubric key that a queue asks, with when it must be answered."
*/
select
    queues.queue_id,
    rubric.key,
    rubric.is_required or coalesce(item.is_assertion, false) as is_required,
    item.required_if,
    item.visible_if
from stg_queues as queues
cross join rubric
left join stg_questions as item
    on item.queue_id = queues.queue_id and item.key = rubric.key
where item.is_assertion
    or (not rubric.is_assertion and coalesce(list_contains(queues.keys, rubric.key), true))
