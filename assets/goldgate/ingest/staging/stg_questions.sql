/*
kind = "view"
about = "One row per question that a queue's own form asks, finals aside."

[columns]
source = ["text", "Where it was read from."]
queue_id = ["text", "The queue."]
key = ["text", "The key that answers are written under."]
wording = ["text", "What reviewers are shown."]
is_assertion = ["boolean", "Whether the form marks it as an assertion."]
required_if = ['struct("join" text, rules struct(key text, op text, "values" double[])[])', "When it must be answered."]
visible_if = ['struct("join" text, rules struct(key text, op text, "values" double[])[])', "When it is shown."]
*/
with listed as (
    select
        id as queue_id,
        unnest(
            from_json(
                rubric_items,
                '[{
                    "feedback_key": "text",
                    "description": "text",
                    "is_assertion": "boolean",
                    "required_if": {"join": "text", "rules": [{"key": "text", "op": "text", "values": ["double"]}]},
                    "visible_if": {"join": "text", "rules": [{"key": "text", "op": "text", "values": ["double"]}]}
                }]'
            ),
            max_depth := 2
        )
    from latest(raw_queues)
    where id in (select queue_id from stg_queues)
)

select distinct on (queue_id, key)
    'langsmith' as source,
    queue_id,
    feedback_key as key,
    description as wording,
    coalesce(is_assertion, false) as is_assertion,
    required_if,
    visible_if
from listed
where not is_final_key(feedback_key)
