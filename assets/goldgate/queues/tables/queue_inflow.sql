/*
kind = "public"
about = "One row per queue, day and source that added items."
key = ["queue", "day", "source"]
preview = "select day, queue, source, inflow from this order by day desc, inflow desc"

[columns]
queue = ["text", "The queue."]
day = ["date", "When the items were added."]
source = ["text", "`rule` and its name, `goldgate` and its reason, `by hand` or `api`."]
inflow = ["integer", "Items added."]
*/
select queue, added_at::date as day, source, count(*) as inflow
from item_stays
where added_at >= setting('start_date')::date
group by all
order by all
