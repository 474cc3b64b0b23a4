-- Each sampled run's cell in its judge's confusion table. A run on which people tie has a cell of its own,
-- where `judge_confusion` has halves, so that every figure is the length of a list.
create temporary view cells as
select
    run_id,
    judged,
    case human_passes
        when 1 then 'pass'
        when 0 then 'fail'
        when 0.5 then 'tie'
        else if(len(human_labels) = 1, human_labels[1], 'tie')
    end as people_say,
    case judge_passes when true then 'pass' when false then 'fail' else judge_label end as judge_says,
    if(agreement < 1, format('{}: people {}, judge {}', judged, people_say, judge_says), null) as difference
from judge_comparisons
join judge_status using (key, judge_version)
where agreement is not null
