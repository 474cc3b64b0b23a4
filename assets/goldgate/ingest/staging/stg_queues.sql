/*
kind = "view"
about = "One row per queue that the policy names. A deleted one keeps its reviews."

[columns]
source = ["text", "Where it was read from."]
queue_id = ["text", "The queue."]
queue = ["text", "Its name."]
role = ["text", "Its role in the policy."]
reviewers = ["integer", "The reviews that each item needs."]
keys = ["text[]", "The rubric keys that it asks. Null for all."]
sample_rate = ["double", "The share of runs that Goldgate draws for it."]
is_deleted = ["boolean", "Whether the source no longer has it."]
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

select 'langsmith' as source, id as queue_id, name as queue, role, reviewers, keys, sample_rate, is_deleted
from declared
join latest(raw_queues) using (name)
