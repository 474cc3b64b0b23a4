/*
kind = "public"
about = "One row per run that people failed, in any queue or inline, with why."
key = ["run_id"]
preview = "select run_id, start_time, keys, modes, is_in_sample from this order by start_time desc"

[columns]
run_id = ["text", "The run."]
keys = ["text[]", "The rubric keys that it fails."]
notes = ["text[]", "Reviewers' and leads' reasons, redacted, oldest first."]
modes = ["text[]", "Its failure modes, from those that the policy names."]
labelled_by = ["text", "reviewer, or model where the modes are model-labelled. Null with neither."]
is_in_sample = ["boolean", "Whether it is in the random sample. Only those say how common a failure is."]
agent_version = ["text", "The version of the app."]
category = ["text", "The run's category."]
start_time = ["timestamptz", "When it started."]
url = ["text", "Its page in LangSmith."]
*/
select
    failed.*,
    coalesce(given_modes, read.modes, []) as modes,
    case when given_modes is not null then 'reviewer' when read.modes is not null then 'model' end as labelled_by,
    run_id in (select run_id from calibration_sample) as is_in_sample,
    runs.agent_version,
    runs.category,
    runs.start_time,
    runs.url
from failed_runs as failed
left join live(raw_failure_labels) as read on read.id = failed.run_id and read.source_hash = failed.source_hash
left join runs using (run_id)
order by start_time desc, run_id
