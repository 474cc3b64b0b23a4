-- Items that were open and are now in neither list, each with a run that shows whether the trace
-- can still be read: someone removed the item if so, and otherwise it expired.
with items as (
    select * from live(raw_queue_items)
    anti join query_table($seen) using (id)
    where queue_id in (select unnest($queue_ids::text[])) and status = 'open'
),

last_turns as (
    select thread_id, arg_max(id, start_time) as id, max(start_time) as start_time
    from raw_runs
    semi join items using (thread_id)
    where is_root
    group by thread_id
)

select
    to_json(items) as item,
    coalesce(items.run_id, last_turns.id) as run_id,
    if(items.run_id is null, last_turns.start_time, items.start_time) as start_time
from items
left join last_turns using (thread_id)
