-- Times that cut the stored finals into stretches of just under a page, as a full page calls for
-- another request. Without them, each page has to wait for the one before it to say where it ended.
with numbered as (
    select created_at, row_number() over (order by created_at) as place
    from (
        select distinct id, created_at
        from raw_feedback
        where is_by_person and key in (select unnest($keys::text[]))
    )
)

select list(distinct created_at order by created_at)
from numbered
-- An unset time comes as the year 1, before which no stretch can end.
where place % ($page_size - 5) = 0 and year(created_at) >= 2000
