/*
kind = "view"
about = "One row per judge's score that a person has corrected. The source does not say who."

[columns]
source = ["text", "Where it was read from."]
feedback_id = ["text", "The judge's feedback."]
run_id = ["text", "The scored run if that is queued, or else its trace."]
start_time = ["timestamptz", "When the trace started, if that is known."]
key = ["text", "The judge's key."]
score = ["double", "The person's score, on the judge's scale."]
value = ["json", "The person's label."]
corrected_at = ["timestamptz", "When they gave it."]
*/
select
    'langsmith' as source,
    id as feedback_id,
    if(run_id in (select run_id from stg_assignments), run_id, coalesce(trace_id, run_id)) as run_id,
    start_time,
    key,
    score,
    value,
    corrected_at
from live(raw_score_corrections)
