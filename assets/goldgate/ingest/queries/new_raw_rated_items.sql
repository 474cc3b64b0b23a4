-- The files' items as the lake stores them. One with no time of its own has that of its first reading.
select
    item as id,
    given.* exclude (item, time),
    coalesce(time, stored.start_time, now()) as start_time,
    stored
from given
full join live(raw_rated_items) as stored on stored.id = item
