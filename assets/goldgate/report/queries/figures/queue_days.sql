select queue, day, inflow, backlog, is_flood from queue_health where day > current_date - 60 order by queue, day
