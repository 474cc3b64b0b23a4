-- Threads in review, whole or by one turn, that have not been listed since their item last changed
-- or that turn was stored.
with items as (select * from assignments where is_in_review),

changed as (
    select run_id, thread_id from items where $since is null or changed_at >= $since
    union all
    select id, null from raw_payloads semi join items on run_id = id where observed_at >= $since
),

threads as (
    select thread_id from changed
    union
    select thread_id from raw_runs where id in (select run_id from changed)
)

select list(thread_id) filter (thread_id is not null) from threads
