/*
kind = "internal"
about = "One row per version of feedback on a run in review that holds text, redacted with its trace."
key = ["feedback_id", "observed_at"]
compute = "goldgate.reviews.texts:redact_feedback"
uses = ["trace_parts", "raw_payloads"]
settings = ["redaction"]
reuse_by = "source_hash"

[columns]
feedback_id = ["text", "The feedback."]
observed_at = ["timestamptz", "When Goldgate read this version."]
run_id = ["text", "The reviewed run."]
source_hash = ["text", "Changes when the run's trace or feedback does."]
value = ["text", "Its value, redacted."]
comment = ["text", "Its comment, redacted."]
correction = ["json", "Its correction, redacted."]
*/
select run_id, concat_ws('/', version, max(observed_at), count(*)) as source_hash, min(created_at) as since
from written_feedback
join stored_traces using (run_id)
group by run_id, version
