-- Runs with no end yet that are too old for the daily look-back, and too young to give up on.
with recent as (
    select * from raw_runs
    where start_time between now() - to_days($max_days) and now() - to_days($min_days)
)

select id as run_id, start_time from live(recent) where end_time is null
