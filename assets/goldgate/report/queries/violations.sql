select
    check_name,
    coalesce(agent_version, 'unknown') as agent_version,
    count(*) filter (is_sampled) as n_runs,
    count(*) filter (is_sampled and not passed) as n_violations,
    coalesce(arg_max(run_id, start_time, 3) filter (not passed), []) as run_ids
from trajectory_checks
group by all
order by n_violations desc, check_name, agent_version
limit 30
