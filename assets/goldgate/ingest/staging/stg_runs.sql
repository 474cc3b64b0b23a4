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
segments = ["map(text, text)", "Its value for each of the policy's segments."]
tags = ["text[]", "Its tags."]
total_tokens = ["bigint", "As in runs."]
cost_usd = ["double", "As in runs."]
url = ["text", "Its page at the source."]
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
    metadata ->> ('/' || setting('version_field')) as agent_version,
    map(setting_list('segments'), [metadata ->> ('/' || field) for field in setting_list('segments')]) as segments,
    tags,
    total_tokens,
    total_cost as cost_usd,
    (select arg_max(url, observed_at) from raw_projects) || '/r/' || url_encode(id) as url
from live(raw_runs)
union all by name
select
    'file' as source,
    id as run_id,
    id as trace_id,
    setting('project') as name,
    'CHAIN' as run_type,
    true as is_root,
    start_time,
    start_time as end_time,
    category,
    version as agent_version,
    map(setting_list('segments'), [segments ->> ('/' || field) for field in setting_list('segments')]) as segments
from live(raw_rated_items)
anti join raw_runs using (id)
