-- Recent runs that the draw picks and the sample's queue has not had.
select
    run_id,
    start_time,
    start_time::date as day,
    draw('calibration', run_id) as draw,
    coalesce(days.is_settled, false) as is_settled
from review_candidates
left join live(raw_draws) as days on days.day = start_time::date
where list_contains(reasons, 'calibration_sample')
order by draw
