-- The latest versions, the largest of the other slices, and any that is surely worse.
select quality.*, verdict
from quality
left join quality_changes using (key, dimension, slice)
where quality.n_reviewed > 0 and dimension not in ('all', 'week')
qualify row_number() over (
    partition by key, dimension
    order by if(dimension = 'version', position, null) desc, verdict is distinct from 'worse', n_runs desc, slice
) <= 8
order by key, dimension != 'version', dimension, if(dimension = 'version', -position, quality.rate)
