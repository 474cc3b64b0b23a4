-- Each reviewed run of the random sample, with its modes, in the order of the versions.
select
    run_id,
    sampled.agent_version,
    cluster_id,
    weight,
    coalesce(modes, []) as modes,
    coalesce(len(modes) = 0, false) as lacks_mode,
    keys is not null as is_failed,
    is_failed and labelled_by is null as is_unread
from (select distinct run_id, agent_version, cluster_id, weight from sampled_verdicts where human_passes is not null) as sampled
left join failures using (run_id)
left join app_versions as versions on versions.agent_version = sampled.agent_version
order by first_seen, by_numbers(sampled.agent_version), sampled.agent_version, run_id
