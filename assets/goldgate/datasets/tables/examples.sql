/*
kind = "public"
about = "One row per example that the gate lets through, redacted."
key = ["source_run_id"]

[columns]
source_run_id = ["text", "The reviewed run that it comes from."]
splits = ["text[]", "The splits that it is in."]
inputs = ["json", "What the app is given."]
reference_outputs = ["json", "The lead's corrected output, or else the model's own."]
*/
select run_id as source_run_id, ['regression'] as splits, cases.inputs, cases.reference_outputs
from review_states
join cases using (run_id)
where hold_reason is null
order by source_run_id
