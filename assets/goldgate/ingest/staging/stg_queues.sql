/*
kind = "view"
about = "One row per queue that the policy names. A deleted one keeps its reviews."

[columns]
source = ["text", "Where it was read from."]
queue_id = ["text", "The queue."]
queue = ["text", "Its name in the policy."]
current_name = ["text", "Its name in the source."]
role = ["text", "Its role in the policy, or known_answer."]
reviewers = ["integer", "The reviews that each of its runs needs, the first opinion included."]
is_for_second_opinions = ["boolean", "Whether its route is second_opinion."]
keys = ["text[]", "The rubric keys that it asks. Null for all."]
sample_rate = ["double", "The share of runs that Goldgate draws for it."]
is_deleted = ["boolean", "Whether the source no longer has it."]
*/
with declared as (
    select unnest(
        from_json(
            setting('queues'),
            '[{"name": "text", "role": "text", "reviewers": "integer", "keys": ["text"], "sample_rate": "double", "route": ["text"]}]'
        ),
        max_depth := 2
    )
)

-- The policy may have followed a rename since the queue was last read.
select
    'langsmith' as source,
    id as queue_id,
    declared.name as queue,
    coalesce(current_name, stored.name) as current_name,
    if(route = ['known_answer'], 'known_answer', declared.role) as role,
    declared.reviewers + (route = ['second_opinion'])::integer as reviewers,
    route = ['second_opinion'] as is_for_second_opinions,
    keys,
    sample_rate,
    is_deleted
from declared
join latest(raw_queues) as stored
    on declared.name = if(stored.name in (select name from declared), stored.name, current_name)
