/*
kind = "internal"
about = "One row per run in review whose payload is stored: its content, redacted as one trace."
key = ["run_id"]
compute = "goldgate.reviews.cases:build_cases"
uses = ["trace_parts", "raw_payloads"]
settings = ["redaction", "judge.variables", "reviews.output_field", "dataset.thread_input"]
reuse_by = "source_hash"

[columns]
run_id = ["text", "The run."]
source_hash = ["text", "Changes when its trace or a lead's correction does."]
fault = ["text", "Why its content could not be read. The columns below are then empty."]
inputs = ["json", "The inputs that an example of it would have."]
outputs = ["json", "What the model said, less the earlier turns' messages."]
reference_outputs = ["json", "The lead's corrected output, or else the model's own. Null with neither."]
retrieved = ["json", "The texts that the app retrieved."]
steps = ["json", "The outputs of the child runs that `judge.variables` names, by name."]
calls = ["json", "Its tool calls."]
earlier_calls = ["json", "Those of its earlier turns."]
corrected_trajectory = ["json", "The lead's corrected tool calls."]
metadata = ["json", "The run's metadata."]
tags = ["text[]", "The run's tags."]
has_output = ["boolean", "Whether the model said anything."]
has_reference = ["boolean", "Whether there is a reference."]
is_retry = ["boolean", "Whether it only picks up an earlier run that failed."]
lacks_history = ["boolean", "Whether an earlier turn that its example needs is not stored."]
n_bytes = ["bigint", "The size of the inputs and the reference."]
input_hash = ["text", "Its identity: the same for runs that were asked the same, with the same history."]
example_hash = ["text", "The identity of its redacted inputs, by which it is matched with a published example."]
reference_hash = ["text", "The same for runs with the same reference."]
is_reference_meaningless = ["boolean", "Whether redaction left too little of the reference."]
replacements = ["json", "What redaction replaced, by path and kind."]
pii_kinds = ["text[]", "What the second scan still found in what an example would hold."]
is_output_clean = ["boolean", "Whether it found nothing there, nor in the model's own output."]
is_retrieved_clean = ["boolean", "Whether it found nothing in the retrieved texts."]
are_steps_clean = ["boolean", "Whether it found nothing in the steps."]
*/
select
    run_id,
    md5(to_json([version, corrected_output::text, corrected_trajectory::text, assertions::text])) as source_hash,
    n_missing_turns,
    assertions::text as assertions,
    corrected_output::text as corrected_output,
    corrected_trajectory::text as corrected_trajectory
from review_outcomes
join stored_traces using (run_id)
