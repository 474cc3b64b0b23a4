-- The step that the report gives for the problem behind one alert.
select next_step, command
from attention
where case $kind
    when 'quality_drop' then kind = 'quality_drop'
    when 'flood' then kind = 'flood' and subject = $subject
    when 'backlog' then kind in ('backlog', 'flood', 'adjudication') and subject = $subject
    when 'disputes' then kind = 'adjudication'
    when 'judge_drift' then kind = 'judge_drift' and $subject in [key || ' ' || subject for key in rubric_keys]
    when 'audit_findings' then kind = 'audit'
    when 'unsafe_trajectories' then kind = 'unsafe_trajectory' and subject = $subject
end
order by position
limit 1
