select key, slice::date as week, alpha, alpha_low, alpha_high
from reviewer_agreement_slices
where dimension = 'week' and alpha is not null
qualify count(*) over (partition by key) > 1
order by key, week
