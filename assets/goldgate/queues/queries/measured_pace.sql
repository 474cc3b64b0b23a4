-- Each person's median minutes between one answer and the next. LangSmith records no durations.
with work as (
    select 'review' as kind, reviewer as person, reviewed_at as done_at from reviews where is_counted
    union all
    select 'adjudication', set_by, max(set_at) from finals where is_by_lead group by set_by, run_id
),

gaps as (
    select kind, person, epoch(done_at - lag(done_at) over (partition by kind, person order by done_at)) as seconds
    from work
    where done_at >= $first_day
)

select
    kind,
    person,
    -- A longer gap is a break, and a shorter one an import.
    count(*) filter (seconds between 1 and 1800) as n_gaps,
    median(seconds / 60) filter (seconds between 1 and 1800) as minutes
from gaps
group by kind, person
order by kind, person
