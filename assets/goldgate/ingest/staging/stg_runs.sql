/*
kind = "view"
about = "One row per root run or reviewed run, unredacted."

[columns]
source = ["text", "Where it was read from."]
run_id = ["text", "The run."]
trace_id = ["text", "Its trace."]
thread_id = ["text", "Its thread, if it has one."]
name = ["text", "Its name."]
run_type = ["text", "As in runs."]
status = ["text", "As in runs."]
is_root = ["boolean", "Whether it is the top of its trace."]
start_time = ["timestamptz", "When it started."]
end_time = ["timestamptz", "When it ended."]
category = ["text", "Its category."]
agent_version = ["text", "The version of the app that made it."]
*/
select
    'langsmith' as source,
    id as run_id,
    trace_id,
    thread_id,
    name,
    run_type,
    status,
    coalesce(is_root, trace_id = id) as is_root,
    start_time,
    end_time,
    metadata ->> ('/' || setting('category_field')) as category,
    metadata ->> ('/' || setting('version_field')) as agent_version
from live(raw_runs)
