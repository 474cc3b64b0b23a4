/*
kind = "view"
about = """One row per final that the source itself records on an item, with who set it. \
It names the author of a final in stg_answers that has none."""

[columns]
source = ["text", "Where it was read from."]
item_id = ["text", "The item."]
key = ["text", "The key that it settles."]
set_by = ["text", "Who set it."]
set_at = ["timestamptz", "When."]
score = ["double", "Its score."]
value = ["text", "Its label or text, unredacted."]
labels = ["text[]", "Its labels, where several may be chosen."]
*/
with listed as (
    select
        id as item_id,
        unnest(
            from_json(
                finals,
                '[{
                    "key": "text",
                    "final_set_by": "text",
                    "final_set_at": "timestamptz",
                    "final": {"score": "double", "value": "text", "values": ["text"]}
                }]'
            ),
            max_depth := 2
        )
    from latest(raw_item_finals)
)

select
    'langsmith' as source,
    item_id,
    key,
    person as set_by,
    final_set_at as set_at,
    final.score,
    final.value,
    final."values" as labels
from listed
left join stg_people as people on people.id = final_set_by
