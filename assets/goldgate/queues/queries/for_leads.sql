-- Held runs that only a lead can move on, and that the adjudication queue has never held. A
-- re-review starts that count again.
with seen_by_leads as (
    select coalesce(items.run_id, turns.run_id) as run_id
    from stg_assignments as items
    left join thread_turns as turns using (thread_id)
    where role = 'adjudication' and item_id not in (select unnest(earlier_items) from raw_rereviews)
),

threads as (select distinct run_id, thread_id from review_items where is_thread)

select
    run_id,
    states.start_time,
    [hold_reason] as reasons,
    threads.thread_id,
    coalesce(rereview.requested_at::text, '') as occasion
from review_states as states
anti join seen_by_leads using (run_id)
left join threads using (run_id)
left join latest(raw_rereviews) as rereview on rereview.id = run_id
where hold_reason in ('disputed', 'needs_correction', 'unsafe_trajectory', 'conflicting_reference')
    and not starts_with(run_id, 'thread:')
    and run_id not in (select run_id from runs where source = 'file')
order by states.start_time, run_id
