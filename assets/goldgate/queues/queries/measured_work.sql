-- What the days in [$first_day, $end_day) show of traffic and of disputes.
with traffic as (
    select count(*) as n_runs, $end_day - min(start_time)::date as n_days
    from runs
    where is_root and start_time >= $first_day and start_time < $end_day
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
)

select
    *,
    (select coalesce(sum(reviews_missing), 0)::integer from queue_backlog where queue in (select unnest($review_queues)))
        as reviews_missing,
    (select count(*) from review_outcomes where state = 'disputed') as open_disputes
from traffic, judged, disputes
