/*
kind = "public"
about = "One row per run in review whose payload is stored: what was asked and said, redacted."
key = ["run_id"]
compute = "goldgate.reviews.cases:reviewed_content"
preview = "select run_id, reference_outputs is not null as has_reference from this order by run_id desc"

[columns]
run_id = ["text", "The run."]
inputs = ["json", "Its inputs, with any earlier turns. Null where it is unreadable, or the second scan found personal data."]
outputs = ["json", "What the model said. Null likewise."]
reference_outputs = ["json", "The lead's corrected output, or else the model's own. Null likewise."]
retrieved = ["json", "A list of the texts that the app retrieved. Null likewise."]
*/
-- Whether each column may be shown.
select
    run_id,
    len(pii_kinds) = 0 as inputs,
    is_output_clean as outputs,
    len(pii_kinds) = 0 as reference_outputs,
    len(pii_kinds) = 0 and is_retrieved_clean as retrieved
from cases
