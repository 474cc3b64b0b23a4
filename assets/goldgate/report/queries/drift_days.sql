select
    key,
    judge_version,
    day,
    agreement,
    baseline_agreement,
    is_alarm,
    day = min(day) over (partition by key, judge_version) as is_new_version
from judge_drift
where agreement is not null and day > current_date - 180
order by key, day
