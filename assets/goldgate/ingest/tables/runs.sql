/*
kind = "public"
about = "One row per root run, or reviewed run."
key = ["run_id"]

[columns]
run_id = ["text", "The run's id in LangSmith."]
trace_id = ["text", "Its trace."]
thread_id = ["text", "Its thread, if it has one. A pseudonym if it might hold a name."]
name = ["text", "Its name. A pseudonym if it might hold a person's."]
run_type = ["text", "CHAIN, LLM, TOOL and so on."]
status = ["text", "SUCCESS, ERROR, PENDING, INTERRUPTED or CANCELLED."]
is_root = ["boolean", "Whether it is the top of its trace."]
is_finished = ["boolean", "Whether it has an end time."]
start_time = ["timestamptz", "When it started."]
end_time = ["timestamptz", "When it ended."]
latency_seconds = ["double", "From start to end."]
category = ["text", "From the metadata field that the policy's category_field names."]
agent_version = ["text", "From the metadata field that the policy's version_field names."]
*/
select
    run_id,
    trace_id,
    redact_thread(thread_id) as thread_id,
    redact_run_name(name) as name,
    run_type,
    status,
    is_root,
    end_time is not null as is_finished,
    start_time,
    end_time,
    (epoch_us(end_time) - epoch_us(start_time)) / 1e6 as latency_seconds,
    redact(category) as category,
    redact(agent_version) as agent_version
from stg_runs
