/*
kind = "public"
about = "One row per split and week in which examples were published to LangSmith or removed."
key = ["split", "week"]
preview = "select week, split, added, removed, size from this order by week desc, split"

[columns]
split = ["text", "The split."]
week = ["date", "The week's Monday."]
added = ["integer", "Examples that joined the split."]
removed = ["integer", "Examples that left it."]
size = ["integer", "Examples in it when the week ended."]
*/
with memberships as (
    select
        date_trunc('week', observed_at) as week,
        if(is_deleted, [], splits) as now_in,
        lag(now_in, 1, []) over (partition by id order by observed_at) as was_in
    from raw_publications
),

weekly as (
    select
        split,
        week,
        count(*) filter (split in now_in and split not in was_in) as added,
        count(*) filter (split in was_in and split not in now_in) as removed
    from memberships, unnest(list_distinct(now_in || was_in)) as each(split)
    group by all
)

select *, sum(added - removed) over (partition by split order by week) as size
from weekly
where added + removed > 0
order by split, week
