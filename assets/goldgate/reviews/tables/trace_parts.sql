/*
kind = "view"
about = "One row per stored payload of a run in review: its own, its tool runs', and earlier turns'."
*/
with turns as (
    select distinct run_id, run_id as turn_id, 0 as position from review_items
    union all
    select run_id, turn_id, position from thread_turns where position < 0
),

stored as (select * from live(raw_payloads))

select run_id, position, false as is_child, stored.* from turns join stored on stored.id = turn_id
union all
select run_id, position, true, stored.* from turns join stored on stored.trace_id = turn_id and stored.id != turn_id
