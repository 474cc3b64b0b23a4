-- The verdicts that a predictor learns from, in order of time.
select
    key,
    run_id,
    start_time::date as day,
    week_of(day) as week,
    coalesce(agent_version, '') as agent_version,
    slices_of(day, agent_version, category, segments) as slices,
    cluster_id,
    weight,
    human_passes
from sampled_verdicts
where human_passes is not null
order by start_time, run_id
