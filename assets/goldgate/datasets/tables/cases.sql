/*
kind = "internal"
about = "One row per run in review whose payload is stored: its content, redacted as one trace."
key = ["run_id"]
compute = "goldgate.datasets.cases:build_cases"
reuse_by = ["run_id", "source_hash"]

[columns]
run_id = ["text", "The run."]
source_hash = ["text", "Changes when its trace or a lead's correction does."]
trace = ["json", "The whole trace: inputs, outputs, error, metadata, tags, children and history."]
inputs = ["json", "The inputs that an example of it would have."]
reference_outputs = ["json", "The lead's corrected output, or else the model's own. Null with neither."]
corrected_trajectory = ["json", "The lead's corrected tool calls."]
input_hash = ["text", "The same for runs with the same inputs."]
reference_hash = ["text", "The same for runs with the same reference."]
pii_kinds = ["text[]", "What the second scan still found in what an example would hold."]
is_output_clean = ["boolean", "Whether it found nothing there, nor in the model's own output."]
*/
with traces as (select run_id, max(observed_at) as read_at, count(*) as parts from trace_parts group by run_id)

select
    run_id,
    md5(to_json([read_at::text, parts::text, corrected_output::text, corrected_trajectory::text])) as source_hash,
    corrected_output::text as corrected_output,
    corrected_trajectory::text as corrected_trajectory
from review_outcomes
join traces using (run_id)
