/*
kind = "view"
about = "One row per run, reviewer and key: the latest answer, whether or not it fits the scale."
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
    created_at,
    modified_at as answered_at
from review_feedback
anti join replaced_answers using (feedback_id)
where is_current and is_answer and not is_final
