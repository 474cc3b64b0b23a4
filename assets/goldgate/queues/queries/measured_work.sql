-- What the days in [$first_day, $end_day) show of traffic and disputes, and the work that waits now.
with traffic as (
    select count(*) as n_runs, $end_day - min(start_time)::date as n_days
    from runs
    where is_root and source != 'file' and start_time >= $first_day and start_time < $end_day
),

judged as (
    select count(distinct run_id) as n_judged
    from feedback
    where role = 'judge' and created_at >= $first_day and created_at < $end_day
),

disputes as (
    select sum(disputed)::integer as n_disputed, coalesce(sum(compared), 0)::integer as n_compared
    from queue_health
    where day >= $first_day
),

-- A disputed run is counted as a dispute, whatever else the lead then does.
corrections as (
    select
        avg((
            (is_corrected or coalesce(needs_lead(hold_reason), false))
            and run_id not in (select run_id from verdicts where not reviewers_agree union select run_id from proposals)
        )::integer) as correction_rate
    from review_states
    where decided_at >= $first_day and state != 'pending' and not is_inline
)

select
    *,
    (select coalesce(sum(reviews_missing), 0)::integer from queue_backlog where queue in (select unnest($review_queues)))
        as reviews_missing,
    (select count(*) from lead_backlog where status != 'expired' and hold_reason = 'disputed') as open_disputes,
    (select count(*) from lead_backlog where status != 'expired' and hold_reason != 'disputed') as open_corrections
from traffic, judged, disputes, corrections
