-- The share of runs that each source sent to each queue, on days without a flood.
with traffic as (
    select start_time::date as day, count(*) as n_runs
    from runs
    where is_root and source != 'file' and start_time >= $first_day and start_time < $end_day
    group by day
),

-- Goldgate catches up on several days at once, so its items count on the day of their run.
inflows as (
    select
        queue,
        source,
        coalesce(if(is_sent_by_goldgate(source), start_time, null), added_at)::date as day,
        count(*) as inflow
    from item_stays
    group by all
),

usual_days as (
    select queue, day, sum(coalesce(n_runs, 0)) over (partition by queue) as n_runs
    from queue_health
    left join traffic using (day)
    where day >= $first_day and day < $end_day and not is_flood
        and day >= (select min(day) from inflows as first where first.queue = queue_health.queue)
)

select queue, source, sum(inflow) / n_runs as share
from inflows
join usual_days using (queue, day)
where n_runs > 0
group by queue, source, n_runs
order by queue, share desc, source
