-- Recent runs that the draw picks and $queue has not had. Nothing here may depend on a score.
with already_queued as (
    select run_id from stg_assignments where queue = $queue and run_id is not null
    union all
    select run_id from raw_queueings where queue = $queue and status != 'intended'
)

select
    run_id,
    start_time,
    start_time::date as day,
    draw('calibration', run_id) as draw,
    coalesce(days.is_settled, false) as is_settled
from runs
anti join already_queued using (run_id)
left join live(raw_draws) as days on days.day = runs.start_time::date
where is_root and source != 'file' and start_time >= $since and draw('calibration', run_id) < coalesce(days.probability, $rate)
order by draw
