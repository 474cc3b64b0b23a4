/*
kind = "public"
about = "One row per root run, or reviewed run."
key = ["run_id"]
preview = """
select run_id, start_time, status, latency_seconds, n_tool_calls, n_tool_errors
from this order by start_time desc
"""

[columns]
run_id = ["text", "The run's id in LangSmith."]
source = ["text", "langsmith, or file for an item that only a ratings file has."]
trace_id = ["text", "Its trace."]
thread_id = ["text", "Its thread, if it has one. A pseudonym if it might hold a name."]
name = ["text", "Its name. A pseudonym if it might hold a person's."]
run_type = ["text", "CHAIN, LLM, TOOL and so on."]
status = ["text", "SUCCESS, ERROR, PENDING, INTERRUPTED or CANCELLED. Null for an item of a file."]
is_root = ["boolean", "Whether it is the top of its trace."]
is_finished = ["boolean", "Whether it has an end time."]
start_time = ["timestamptz", "When it started."]
end_time = ["timestamptz", "When it ended."]
latency_seconds = ["double", "From start to end. Null for an item of a file."]
category = ["text", "From the metadata field that the policy's category_field names."]
agent_version = ["text", "From the metadata field that the policy's version_field names."]
segments = ["map(text, text)", "The metadata fields that the policy's segments name: `segments['user_tier']`."]
tags = ["text[]", "Its tags. One that might hold a name is a pseudonym."]
total_tokens = ["bigint", "Tokens used by it and by the runs inside it."]
cost_usd = ["double", "Their cost, as LangSmith prices it."]
n_tool_calls = ["integer", "Tool runs in a root's trace. Null before the day of the first that Goldgate has read."]
n_tool_errors = ["integer", "Those that raised an error."]
url = ["text", "Its page in LangSmith."]
*/
with tools as (
    select trace_id, count(*) as n_calls, count(*) filter (is_error) as n_errors, min(start_time) as first_call
    from stg_tool_calls
    group by trace_id
)

select
    run_id,
    source,
    trace_id,
    redact_thread(thread_id) as thread_id,
    redact_run_name(name) as name,
    run_type,
    status,
    is_root,
    end_time is not null as is_finished,
    start_time,
    end_time,
    if(source = 'file', null, (epoch_us(end_time) - epoch_us(start_time)) / 1e6) as latency_seconds,
    redact(category) as category,
    redact(agent_version) as agent_version,
    map(map_keys(segments), [redact(each) for each in map_values(segments)]) as segments,
    [redact_tag(tag) for tag in tags] as tags,
    total_tokens,
    cost_usd,
    is_root and start_time >= first_day as are_tools_counted,
    if(are_tools_counted, coalesce(n_calls, 0), null) as n_tool_calls,
    if(are_tools_counted, coalesce(n_errors, 0), null) as n_tool_errors,
    url
from stg_runs
cross join (select min(first_call)::date as first_day from tools)
left join tools using (trace_id)
