select key, try_cast(slice as date) as day, n_reviewed, rate, rate_low, rate_high, judge_rate
from quality
where dimension = 'week' and rate is not null and day is not null
qualify day > max(day) over () - 365
order by key, day
