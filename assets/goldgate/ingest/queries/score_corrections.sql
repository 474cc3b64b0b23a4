-- Judges' rows that now carry a corrected score.
with versions as (
    from stg_feedback
    where not is_by_person
        and id in (select id from stg_feedback where not is_by_person and correction is not null)
)

select
    id,
    run_id,
    trace_id,
    if(run_id = trace_id, run_start_time, null) as start_time,
    key,
    try_cast(correction -> 'score' as double) as corrected_score,
    correction -> 'value' as corrected_value,
    coalesce(modified_at, created_at) as corrected_at
from live(versions)
where author_kind = 'judge' and run_id is not null and coalesce(corrected_score::text, corrected_value ->> '$') is not null
