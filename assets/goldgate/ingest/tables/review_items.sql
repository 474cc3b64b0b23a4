/*
kind = "view"
about = "The items in review, each with the run that stands for it."
*/
-- Completions from before a re-review no longer count.
with superseded as (select unnest(earlier_items) from raw_rereviews)

select
    items.* replace (
        -- A thread whose turns are gone has no run, and is still accounted for.
        coalesce(items.run_id, frozen.run_id, 'thread:' || left(keyed_hash(items.thread_id), 32)) as run_id,
        if(is_superseded, [], items.completed_by) as completed_by
    )
from (select *, item_id in (from superseded) as is_superseded from assignments) as items
left join thread_turns as frozen on frozen.thread_id = items.thread_id and frozen.position = 0
where items.is_in_review
