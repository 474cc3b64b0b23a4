-- Each key that has a pass rate, with the change that best tells of it. Falls come first.
with changes as (
    select distinct on (key) *
    from quality_changes
    -- Below ten reviews a side, a change gets no verdict and its rates would only alarm.
    where is_current and least(n_reviewed, n_baseline_reviewed) >= 10
    order by key, not is_headline, verdict != 'worse', dimension != 'version', dimension != 'week', difference
)

select
    quality.key,
    quality.rate,
    quality.reading,
    if(changes.key is null, null, changes) as change
from quality
left join changes using (key)
where quality.dimension = 'all' and quality.n_reviewed > 0
order by not is_headline nulls last, verdict != 'worse', difference, key
