-- What a re-review sets aside for each run: its items so far, except those that no reviewer has
-- finished, and its feedback until now, by our clock or by LangSmith's if that is ahead.
with items as (
    select
        run_id,
        coalesce(list(item_id) filter (status != 'open' or len(completed_by) > 0), []) as earlier_items
    from review_items
    where run_id in (select unnest($run_ids::text[]))
    group by run_id
),

latest_feedback as (select run_id, max(modified_at) as modified_at from review_feedback group by run_id)

select run_id as id, $queue as queue, earlier_items, greatest(modified_at, now()) as requested_at
from items
left join latest_feedback using (run_id)
