-- Every version of each key's judge, the current one first.
with last_days as (select key, judge_version, max(day) as last_day from judge_comparisons group by all),

drifts as (select * from judge_drift qualify day = max(day) over (partition by key, judge_version))

select
    agreement.*,
    coalesce(judge, judge_version) as name,
    pass_rates.judge_rate,
    pass_rates.corrected_rate,
    pass_rates.corrected_low,
    pass_rates.corrected_high,
    pass_rates.reading as pass_reading,
    drifts.is_drifting,
    drifts.reading as drift_reading
from judge_agreement as agreement
left join last_days using (key, judge_version)
left join pass_rates using (key, judge_version)
left join drifts using (key, judge_version)
left join judge_names using (key, judge_version)
order by key, last_day desc nulls last, judge_version desc
