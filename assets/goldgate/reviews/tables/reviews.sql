/*
kind = "public"
about = "One row per run in review and person who completed or answered it."
key = ["run_id", "reviewer"]
preview = "select reviewed_at, run_id, is_completed, is_counted, missing_keys from this order by reviewed_at desc"

[columns]
run_id = ["text", "The run."]
reviewer = ["text", "The reviewer's email."]
is_completed = ["boolean", "Whether they marked the item as done."]
is_counted = ["boolean", "Whether they completed it and answered every required key, and at least one. Inline, one is enough."]
is_inline = ["boolean", "Whether they reviewed it outside any queue."]
missing_keys = ["text[]", "Required keys that they left out, or answered outside the scale."]
reviewed_at = ["timestamptz", "When they last answered."]
*/
with reviewed as (
    select
        run_id,
        person,
        bool_or(queue_id not in ('inline', 'none')) as is_completed,
        bool_or(queue_id = 'inline') as is_inline,
        bool_or(is_counted) as is_counted,
        max(reviewed_at) as reviewed_at
    from queue_reviews
    group by all
),

incomplete as (
    select run_id, person, list_sort(list_distinct(flatten(list(missing_keys)))) as missing_keys
    from queue_reviews
    where missing_keys is not null
    group by all
)

select reviewed.*, person as reviewer, coalesce(missing_keys, []) as missing_keys
from reviewed
left join incomplete using (run_id, person)
