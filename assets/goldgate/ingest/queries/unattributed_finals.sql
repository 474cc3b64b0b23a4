-- Completed items with an authorless final that was seen, or that were completed, after we last
-- asked the item about its finals.
select distinct items.queue_id, items.item_id
from stg_answers as final
join review_items as items using (run_id)
left join latest(raw_item_finals) as asked on asked.id = items.item_id
where final.is_final
    and final.is_current
    and final.person is null
    and items.status = 'completed'
    and coalesce(asked.read_at < greatest(final.observed_at, items.changed_at), true)
