select key, slice::date as day, n_items, alpha, alpha_low, alpha_high
from reviewer_agreement_slices
where dimension = 'week' and alpha is not null
qualify day > max(day) over () - 182
order by key, day
