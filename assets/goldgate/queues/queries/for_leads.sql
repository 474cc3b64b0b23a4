-- Held runs that only a lead can move on, and that are not open in the adjudication queue.
with passes as (
    select
        coalesce(items.run_id, turns.run_id) as run_id,
        bool_or(status = 'open') as is_open,
        count(distinct item_id) as n_items,
        -- Removing an item might take its finals with it.
        list(distinct item_id) filter (status = 'completed' and item_id not in (select item_id from stg_finals))
            as old_items
    from stg_assignments as items
    left join thread_turns as turns using (thread_id)
    where role = 'adjudication'
    group by all
),

threads as (select distinct run_id, thread_id from review_items where is_thread)

select
    run_id,
    states.start_time,
    [hold_reason] as reasons,
    threads.thread_id,
    -- With the day, an item that was removed before Goldgate saw it is added again too.
    concat_ws('/', coalesce(n_items, 0), current_date) as occasion,
    old_items
from review_states as states
left join passes using (run_id)
left join threads using (run_id)
where needs_lead(hold_reason)
    and is_open is not true
    and not starts_with(run_id, 'thread:')
    and run_id not in (select run_id from runs where source = 'file')
    and run_id not in (select run_id from raw_queueings where status = 'expired')
order by states.start_time, run_id
