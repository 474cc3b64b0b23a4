select
    check_name,
    coalesce(agent_version, 'unknown') as agent_version,
    count(*) as n_runs,
    count(*) filter (not passed) as n_violations
from trajectory_checks
group by all
order by n_violations = 0, max(start_time) desc, check_name, agent_version
limit 30
