-- Outliers and then the most active, as a large team would not fit. Keys go four to a chart.
with shown as (
    select reviewer
    from reviewer_bias
    group by reviewer
    order by bool_or(is_outlier) desc, sum(n_answers) desc, reviewer
    limit 30
)

select
    (dense_rank() over (order by key) - 1) // 4 as chart,
    key as x,
    if((select count(distinct split_part(reviewer, '@', 2)) from shown) = 1, split_part(reviewer, '@', 1), reviewer) as y,
    peer_agreement as share,
    format('{:.0f}%', 100 * peer_agreement)
        || case when not is_outlier then '' when leaning = 'harsh' then ' ▼' else ' ▲' end as text
from reviewer_bias
semi join shown using (reviewer)
where peer_agreement is not null
order by all
