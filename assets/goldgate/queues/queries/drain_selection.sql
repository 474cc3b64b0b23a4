-- Splits $items into a sample to keep and the rest. Each source and category keeps its share, and at
-- least one item. An item's draw never changes, so draining again removes nothing more.
with items as (select unnest($items, max_depth := 2)),

placed as (
    select items.*, category, draw('drain', id) as place
    from items
    left join runs using (run_id)
    -- Re-reviews and unsafe paths are never drained.
    where (items.run_id in (
        select run_id from raw_queueings where occasion != '' or list_contains(reasons, 'unsafe_trajectory')
    )) is not true
)

select id, source, category, place < $keep or ($keep > 0 and place = min(place) over stratum) as is_kept
from placed
window stratum as (partition by source, category)
order by source, category, place
