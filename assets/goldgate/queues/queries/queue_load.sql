-- How full $queue is, and how fast it empties.
with items as (from queue_items where queue = $queue),

ours as (from live(raw_queueings) where queue = $queue and status = 'added'),

recent as (from items where completed_at >= current_date - $days)

select
    (select count(*) from items where status = 'open')
        + (
            -- Added since the queue was last read.
            select count(*) from ours
            where coalesce(thread_id, run_id) not in (select coalesce(thread_id, run_id) from items)
                and observed_at > (select coalesce(max(started_at), '-infinity') from raw_reads where source = 'items/' || queue_id)
        ) as backlog,
    (select count(*) from ours where observed_at >= current_date) as added_today,
    (select count(*) / greatest(current_date - min(completed_at)::date, 1) from recent having count(*) > 0)
        as completed_per_day
