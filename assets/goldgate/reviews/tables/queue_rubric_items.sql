/*
kind = "view"
about = "One row per question in the LangSmith rubric of a policy queue, finals aside."
*/
with items as (
    select
        queue_id,
        unnest(
            from_json(
                rubric_items,
                '[{
                    "feedback_key": "text",
                    "is_assertion": "boolean",
                    "required_if": {"join": "text", "rules": [{"key": "text", "op": "text", "values": ["double"]}]},
                    "visible_if": {"join": "text", "rules": [{"key": "text", "op": "text", "values": ["double"]}]}
                }]'
            ),
            max_depth := 2
        )
    from policy_queues
)

select distinct on (queue_id, feedback_key) * from items where not ends_with(feedback_key, '.final')
