-- Where the feedback on those reviewed runs can be. A thread's is on the thread itself, and its
-- built-in finals are on whichever turn was the latest.
with chosen as (select * from review_items where source != 'file' and run_id in (select unnest($run_ids::text[]))),

turns as (
    select run_id from chosen where not starts_with(run_id, 'thread:')
    union
    select turn_id from thread_turns semi join chosen using (run_id) where position > 0
)

select
    (select list(run_id order by run_id) from turns) as run_ids,
    (select list(distinct thread_id) from chosen where is_thread) as thread_ids
