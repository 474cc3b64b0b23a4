/*
kind = "internal"
about = "One row per run in review whose payload is stored: whether its path is safe, and its reference."
key = ["run_id"]
compute = "goldgate.trajectories.reviewed:reviewed_paths"
uses = ["stored_traces", "trace_parts", "raw_payloads"]
settings = ["redaction", "trajectories", "dataset.splits"]
varies_with = "goldgate.trajectories.invariants:python_version"
reuse_by = "source_hash"

[columns]
run_id = ["text", "The run."]
source_hash = ["text", "Changes when its trace, an earlier turn or a lead's correction does."]
checks = ["json", "Each invariant's name, and its reason if it is broken."]
tools = ["text[]", "The tools that it called."]
unsafe_reason = ["text", "Why its path cannot be a reference. Null if it can."]
is_path_corrected = ["boolean", "Whether a lead corrected the path."]
trajectory = ["json", "What an example of it carries, redacted. Null for an app without tools."]
fault = ["text", "Why its path could not be read."]
n_bytes = ["bigint", "The size of that."]
pii_kinds = ["text[]", "What the second scan found in that."]
*/
select
    run_id,
    md5(to_json([cases.source_hash, category])) as source_hash,
    category
from cases
left join runs using (run_id)
