/*
kind = "view"
about = "The queue items in review, each with the run that stands for it."
*/
select
    items.* replace (
        -- A thread whose turns are gone has no run, and is still accounted for.
        coalesce(items.run_id, frozen.run_id, 'thread:' || md5(items.thread_id)) as run_id
    )
from queue_items as items
left join thread_turns as frozen on frozen.thread_id = items.thread_id and frozen.position = 0
where items.is_in_review
