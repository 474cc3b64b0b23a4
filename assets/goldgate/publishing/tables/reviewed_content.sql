/*
kind = "public"
about = "One row per run in review whose payload is stored: what was asked and said, redacted."
key = ["run_id"]

[columns]
run_id = ["text", "The run."]
inputs = ["json", "Its inputs. Null where the second scan found personal data."]
outputs = ["json", "What the model said. Null likewise."]
reference_outputs = ["json", "The lead's corrected output, or else the model's own. Null likewise."]
*/
select
    run_id,
    if(is_clean, inputs, null) as inputs,
    if(is_output_clean, trace -> 'outputs', null) as outputs,
    if(is_clean, reference_outputs, null) as reference_outputs
from (select *, len(pii_kinds) = 0 as is_clean from cases)
