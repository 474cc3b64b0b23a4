/*
kind = "view"
about = "One row per LangSmith queue that the policy names. A deleted one keeps its reviews."
*/
with declared as (
    select unnest(
        from_json(
            setting('queues'),
            '[{"name": "text", "role": "text", "reviewers": "integer", "keys": ["text"], "sample_rate": "double"}]'
        ),
        max_depth := 2
    )
)

select queues.id as queue_id, name as queue, role, reviewers, keys, sample_rate, queues.rubric_items
from declared
join latest(raw_queues) as queues using (name)
