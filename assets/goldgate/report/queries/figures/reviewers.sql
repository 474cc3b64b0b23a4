-- One row each, whatever the number of keys. Those who lean one way come first.
select
    reviewer,
    any_value(n_runs) as n_runs,
    sum(peer_agreement * n_shared) / sum(n_shared) filter (peer_agreement is not null) as peer_agreement,
    sum(final_agreement * n_finals) / sum(n_finals) filter (final_agreement is not null) as final_agreement,
    coalesce(list({'key': key, 'leaning': leaning} order by key) filter (is_outlier), []) as leanings
from reviewer_bias
join (select reviewer, count(*) as n_runs from reviews where is_counted group by reviewer) using (reviewer)
group by reviewer
order by len(leanings) = 0, n_runs desc, reviewer
