/*
kind = "public"
about = "One row per example that the gate lets through, redacted."
key = ["source_run_id"]
compute = "goldgate.datasets.splits:with_splits"
metrics = "select split, count(*) from this, unnest(splits) as each(split) group by split"

[columns]
source_run_id = ["text", "The reviewed run that it comes from."]
splits = ["text[]", "The splits that it is in."]
inputs = ["json", "What the app is given."]
reference_outputs = ["json", "The lead's corrected output, or else the model's own."]
trajectory = ["json", "The reference path, recorded tool responses, match mode and risk. Null for an app without tools."]
thread_id = ["text", "The run's thread, if it has one."]
category = ["text", "The run's category."]
agent_version = ["text", "The version of the app that made the run."]
state = ["text", "agreed or adjudicated."]
reviewers = ["text[]", "Whose reviews count."]
approver = ["text", "The lead who decided it. Null where the reviewers' agreement did."]
is_corrected = ["boolean", "Whether a lead corrected the reference."]
start_time = ["timestamptz", "When the run started."]
decided_at = ["timestamptz", "When the last counted review or lead's final came in."]
*/
select
    run_id as source_run_id,
    cases.inputs,
    cases.reference_outputs,
    paths.trajectory,
    states.thread_id,
    states.category,
    cases.trace -> 'metadata' ->> ('/' || setting('version_field')) as agent_version,
    states.state,
    states.reviewers,
    states.approver,
    states.is_corrected,
    states.start_time,
    states.decided_at,
    cases.input_hash,
    cases.trace -> 'tags' as tags,
    cases.trace -> 'metadata' as metadata,
    run_id in (select run_id from calibration_sample) as is_calibration
from review_states as states
join cases using (run_id)
left join reviewed_paths as paths using (run_id)
where hold_reason is null
order by source_run_id
