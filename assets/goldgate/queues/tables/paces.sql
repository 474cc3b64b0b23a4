/*
kind = "view"
about = """One row per person and kind of work in the last four weeks: their median minutes between one \
answer and the next. LangSmith records no durations."""
*/
with work as (
    select 'review' as kind, reviewer as person, reviewed_at as done_at from reviews where is_counted
    union all
    select 'adjudication', set_by, max(set_at) from finals where is_by_lead group by set_by, run_id
),

gaps as (
    select
        kind,
        person,
        epoch(done_at - lag(done_at) over (partition by kind, person order by done_at)) as seconds,
        -- A longer gap is a break from work. A shorter one means that a script wrote the answers.
        seconds between 1 and 1800 as is_work
    from work
    where done_at >= current_date - 28
),

medians as (
    select kind, person, if(count_if(is_work) >= 10, median(seconds / 60) filter (is_work), null) as minutes
    from gaps
    group by kind, person
)

select *, coalesce(kind = 'review' and minutes < median(minutes) over (partition by kind) / 3, false) as is_rushing
from medians
