-- Runs that were sent back and have no new item in their queue yet, with the old items there.
with requests as (select id as run_id, * exclude (id) from latest(raw_rereviews)),

items as (
    select
        run_id,
        min(start_time) as start_time,
        any_value(thread_id) as thread_id,
        bool_or(items.queue = requests.queue and item_id not in earlier_items) as is_back,
        list(item_id) filter (items.queue = requests.queue) as old_items
    from review_items as items
    join requests using (run_id)
    group by run_id
)

select run_id, start_time, thread_id, queue, requested_at::text as occasion, old_items
from requests
join items using (run_id)
where not is_back
order by run_id
