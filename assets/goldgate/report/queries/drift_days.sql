select
    key,
    coalesce(judge, judge_version) as judge_version,
    day,
    agreement,
    baseline_agreement,
    is_alarm,
    day = min(day) over (partition by key, judge_version) as is_new_version
from judge_drift
left join judge_names using (key, judge_version)
where agreement is not null and day > current_date - 180
order by key, day
