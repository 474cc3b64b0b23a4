-- Why each of those examples is no longer wanted. With no reason, the lake cannot tell.
with leaving as (select unnest($run_ids::text[]) as run_id),

asked as (
    select id from raw_forgotten
    union all
    select id from raw_rereviews semi join (from review_states where state = 'pending') on run_id = id
    union all
    select id from raw_curated where dataset_id in (select id from latest(raw_adoptions) where is_deleted)
),

-- Reviews expire with their trace, so a run whose content is missing proves nothing.
reasons as (
    select run_id, coalesce(hold_reason, 'duplicate') as reason
    from review_states
    where (hold_reason in ('excluded', 'withdrawn') or run_id in (select run_id from cases))
        -- Reviews from a queue that has left the policy look like inline ones.
        and (hold_reason = 'inline' and run_id in (select run_id from stg_assignment_versions)) is not true
    union all
    select turn_id, 'replaced by another turn' from thread_turns where turn_id != run_id
    union all
    select run_id, 'gone from its file' from stg_dropped_runs
    union all
    select id, if(id in (select run_id from kept_examples where refusal is not null), 'not_uploadable', 'overruled')
    from raw_kept_examples
    union all
    select source_example_id, hold_reason from curated_examples
    union all
    select id, 'gone from its adopted dataset' from latest(raw_curated) where is_deleted
)

select
    run_id,
    run_id in (from asked) as is_asked,
    run_id in (select source_run_id from latest(raw_publications) group by all having bool_and(is_deleted))
        as is_unpublished,
    (select min(reason) from reasons where reasons.run_id = leaving.run_id) as reason
from leaving
