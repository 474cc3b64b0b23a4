-- Every example, with the fields that `goldgate rereview` can select by.
with published as (select source_run_id, any_value(policy_hash) as policy_hash from live(raw_publications) group by all)

select
    examples.* exclude (inputs, reference_outputs, trajectory, decided_at, thread_id),
    -- Under its pseudonym, or as LangSmith shows it.
    [examples.thread_id, stg_runs.thread_id] as thread_id,
    coalesce(published.policy_hash, $policy_hash) as policy_hash,
    cases.tags,
    cases.metadata as run_metadata
from examples
join cases on cases.run_id = examples.source_run_id
left join stg_runs on stg_runs.run_id = examples.source_run_id
left join published using (source_run_id)
order by examples.source_run_id
