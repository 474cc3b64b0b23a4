-- The latest weeks and versions, and the largest of the other slices.
from quality
where n_reviewed > 0
qualify row_number() over (
    partition by key, dimension order by if(dimension in ('week', 'version'), position, n_runs) desc, slice
) <= 8
order by key, dimension, if(dimension in ('week', 'version'), position, rate)
