/*
kind = "view"
about = "One row per rubric key that a queue asks. A file, and a review left inline, are asked them all."
*/
with queues as (
    select queue_id, keys from stg_queues union all select queue_id, null from stg_files union all select 'inline', null
)

select queues.queue_id, rubric.key, rubric.is_required, rubric.since, item.required_if, item.visible_if
from queues
cross join rubric
left join stg_questions as item on item.queue_id = queues.queue_id and item.key = rubric.key and item.is_current
where item.is_question is not false and coalesce(list_contains(queues.keys, rubric.key), true)
