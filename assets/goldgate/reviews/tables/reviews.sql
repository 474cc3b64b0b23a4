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
with completed as (
    select run_id, person, bool_or(is_counted) as is_counted, bool_or(is_inline) as is_inline
    from asked_questions
    group by all
),

incomplete as (
    select run_id, person, list_sort(list(key)) as missing_keys from asked_questions where is_missing group by all
),

answered as (
    select run_id, person, max(answered_at) as reviewed_at
    from latest_answers
    semi join review_items using (run_id)
    group by all
)

select
    run_id,
    person as reviewer,
    is_inline is false as is_completed,
    coalesce(is_inline, false) as is_inline,
    coalesce(is_counted, false) as is_counted,
    coalesce(missing_keys, []) as missing_keys,
    reviewed_at
from completed
full join answered using (run_id, person)
left join incomplete using (run_id, person)
