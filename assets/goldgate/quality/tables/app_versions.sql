/*
kind = "public"
about = "One row per version of the app: how fast, costly and error-prone its root runs are."
key = ["agent_version"]
preview = """
select agent_version, last_seen, n_runs, error_rate, median_latency_seconds, mean_tokens
from this order by last_seen desc
"""

[columns]
agent_version = ["text", "The version, or unknown."]
first_seen = ["timestamptz", "When its first run started."]
last_seen = ["timestamptz", "When its last run started."]
n_runs = ["bigint", "Its runs."]
error_rate = ["double", "The share that ended in an error. Like latency, it leaves out the items of files."]
median_latency_seconds = ["double", "Half of the finished runs took no longer."]
p95_latency_seconds = ["double", "95% took no longer."]
mean_tokens = ["double", "Tokens a run, over the runs that record any."]
mean_cost_usd = ["double", "Cost a run, likewise."]
mean_tool_calls = ["double", "Tool calls a run. If some show only in messages, it is over the runs that invariants checked."]
tool_error_rate = ["double", "The share of those calls that raised an error."]
*/
with checked as (
    select run_id, max(n_calls) as n_calls, max(n_raised) as n_raised from live(raw_trajectory_checks) group by run_id
)

select
    coalesce(agent_version, 'unknown') as agent_version,
    min(start_time) as first_seen,
    max(start_time) as last_seen,
    count(*) as n_runs,
    avg((status = 'ERROR')::integer) as error_rate,
    median(latency_seconds) as median_latency_seconds,
    quantile_cont(latency_seconds, 0.95) as p95_latency_seconds,
    avg(total_tokens) as mean_tokens,
    round(avg(cost_usd), 9) as mean_cost_usd,
    -- `runs` counts tool runs, and an app need not trace its tools.
    coalesce(bool_or(n_calls > coalesce(n_tool_calls, 0)), false) as has_untraced_calls,
    if(has_untraced_calls, avg(n_calls), avg(n_tool_calls)) as mean_tool_calls,
    if(
        has_untraced_calls, sum(n_raised) / sum(n_calls), sum(n_tool_errors) / nullif(sum(n_tool_calls), 0)
    ) as tool_error_rate
from runs
left join checked using (run_id)
where is_root
group by coalesce(agent_version, 'unknown')
order by first_seen, by_numbers(coalesce(agent_version, 'unknown')), agent_version
