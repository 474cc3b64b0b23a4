select queue, day, inflow, backlog, is_flood
from queue_health
where day > current_date - 90
qualify max(inflow + backlog) over (partition by queue) > 0
order by queue, day
