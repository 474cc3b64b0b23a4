-- The files' ratings as the lake stores them. One with no time of its own has that of its first reading.
with identified as (
    -- Twelve characters hold 72 bits, and are the longest text that DuckDB keeps inside a row.
    select left(base64(unhex(md5(concat_ws(chr(31), file, item, key, rater, kind)))), 12) as id, * from given
)

select
    identified.id,
    item as run_id,
    identified.* exclude (id, item, row, time),
    coalesce(time, stored.created_at, now()) as created_at,
    stored.id is not null and (
        stored.is_edited
        or (identified.score, identified.value::text, identified.note)
            is distinct from (stored.score, stored.value::text, stored.note)
    ) as is_edited,
    stored
from identified
full join live(raw_ratings) as stored on stored.id = identified.id
