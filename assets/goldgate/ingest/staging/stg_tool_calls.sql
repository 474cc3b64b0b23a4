/*
kind = "view"
about = "One row per tool call in production."

[columns]
source = ["text", "Where it was read from."]
trace_id = ["text", "Its trace."]
start_time = ["timestamptz", "When it started."]
is_error = ["boolean", "Whether it raised an error."]
*/
select 'langsmith' as source, trace_id, start_time, status = 'ERROR' as is_error from live(raw_tool_runs)
