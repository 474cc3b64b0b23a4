-- Open, changed and unsettled items whose feedback may be on days that this run has not read.
with fresh_days as (
    select day
    from raw_reads
    where source = 'human_feedback'
        and started_at >= (select max(observed_at) from raw_reads where source like 'items/%')
),

coverage as (
    select max(day::date) + 1 as first_covered_day
    from generate_series(setting('start_date')::date - 1, current_date, interval 1 day) as days(day)
    where day::date not in (select day from fresh_days)
),

work as (
    select is_thread, run_id, thread_id
    from stg_assignments, coverage
    where is_in_review
        and status != 'expired'
        and coalesce(start_time < first_covered_day, true)
        and (
            status = 'open'
            or coalesce(changed_at >= $since, true)
            or run_id in (select unnest($unsettled::text[]))
        )
)

select
    list(distinct run_id) filter (not is_thread) as run_ids,
    list(distinct thread_id) filter (is_thread) as thread_ids
from work
