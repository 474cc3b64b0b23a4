/*
kind = "public"
about = "One row per invariant, category and agent version, over the production sample."
key = ["check_name", "category", "agent_version"]
compute = "goldgate.trajectories.rates:with_rate_limits"
preview = """
select check_name, category, agent_version, n_runs, n_violations, violation_rate
from this order by last_violation_at desc nulls last
"""

[columns]
check_name = ["text", "The invariant."]
category = ["text", "The runs' category, or `unknown`."]
agent_version = ["text", "The version of the agent, or `unknown`."]
n_runs = ["integer", "Runs checked."]
n_violations = ["integer", "Those that broke the invariant."]
violation_rate = ["double", "Their share."]
rate_low = ["double", "Its lower 95% limit (Wilson)."]
rate_high = ["double", "Its upper 95% limit."]
last_violation_at = ["timestamptz", "When the latest of them started."]
*/
select
    check_name,
    coalesce(category, 'unknown') as category,
    coalesce(agent_version, 'unknown') as agent_version,
    count(*) as n_runs,
    count(*) filter (not passed) as n_violations,
    n_violations / n_runs as violation_rate,
    max(start_time) filter (not passed) as last_violation_at
from trajectory_checks
where is_sampled
group by all
order by all
