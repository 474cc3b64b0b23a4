-- Sampled runs that were never checked and, after the rules change, the recent ones again.
with checked as (
    select run_id, bool_or(rules = $rules) as is_current from raw_trajectory_checks group by run_id
)

select run_id, start_time
from runs
left join checked using (run_id)
where is_root
    and source != 'file'
    and is_finished
    and (list_contains($critical::text[], category) or draw('trajectories', run_id) < $sample_rate)
    and (is_current is null or (not is_current and start_time >= current_date - $recheck_days::int))
order by start_time
