/*
kind = "internal"
about = "One row per run, reviewer and key: the latest answer, whether or not it fits the scale."
key = ["run_id", "person", "key"]

[columns]
run_id = ["text", "The reviewed run."]
person = ["text", "The reviewer."]
key = ["text", "The key."]
given_score = ["double", "The score as a question's conditions see it."]
score = ["double", "The score, if it fits the key's scale."]
label = ["text", "The categories, if they fit the key's scale."]
passes = ["boolean", "Whether the answer passes."]
is_valid = ["boolean", "Whether it fits the scale."]
created_at = ["timestamptz", "When it was first written."]
answered_at = ["timestamptz", "When it took this form."]
*/
select
    run_id,
    person,
    key,
    given_score,
    score,
    label,
    passes,
    score is not null or label is not null as is_valid,
    recency.created_at,
    recency.modified_at as answered_at
from review_feedback
where is_current and is_answer and not is_final
window vote as (partition by run_id, person, key)
-- A later answer outside the scale cancels an earlier pass, but never an earlier failure.
qualify recency = if(
    arg_max(passes, recency) over vote is false,
    max(recency) filter (passes is not null) over vote,
    max(recency) over vote
)
