/*
kind = "view"
about = "One row per item of a queue's own form, finals aside, in each version of that queue."

[columns]
source = ["text", "Where it was read from."]
queue_id = ["text", "The queue."]
observed_at = ["timestamptz", "When Goldgate read this version."]
is_current = ["boolean", "Whether it is the newest."]
key = ["text", "The key that answers are written under."]
wording = ["text", "What reviewers are shown."]
is_question = ["boolean", "False for an item that reviewers are never shown."]
required_if = ['struct("join" text, rules struct(key text, op text, "values" double[])[])', "When it must be answered."]
visible_if = ['struct("join" text, rules struct(key text, op text, "values" double[])[])', "When it is shown."]
*/
with listed as (
    select
        id as queue_id,
        observed_at,
        observed_at = max(observed_at) over (partition by id) as is_current,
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
    from raw_queues
    where id in (select queue_id from stg_queues)
)

select distinct on (queue_id, observed_at, key)
    'langsmith' as source,
    queue_id,
    observed_at,
    is_current,
    feedback_key as key,
    description as wording,
    is_assertion is not true as is_question,
    required_if,
    visible_if
from listed
where not is_final_key(feedback_key)
