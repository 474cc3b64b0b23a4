-- How full $queue is, and how fast it empties.
with items as (from stg_assignments where queue = $queue),

added_by_goldgate as (from live(raw_queueings) where queue = $queue and status = 'added'),

rushers as (select list(id) as ids from stg_people semi join (from paces where is_rushing) using (person)),

-- Rushed reviews do not count towards the queue's pace.
recent as (
    select completed_at, 1 - coalesce(len(list_intersect(completed_by, ids)) / greatest(len(completed_by), 1), 0) as work
    from items, rushers
    where completed_at >= current_date - $days
)

select
    (select count(*) from items where status = 'open')
        + (
            -- Added since the queue was last read.
            select count(*) from added_by_goldgate
            where coalesce(thread_id, run_id) not in (select coalesce(thread_id, run_id) from items)
                and observed_at > (select coalesce(max(started_at), '-infinity') from raw_reads where source = 'items/' || queue_id)
        ) as backlog,
    (select count(*) from added_by_goldgate where observed_at >= current_date) as added_today,
    (select sum(work) / greatest(current_date - min(completed_at)::date, 1) from recent) as completed_per_day
