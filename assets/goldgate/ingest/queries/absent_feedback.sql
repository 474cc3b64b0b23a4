-- Stored rows in scope that the read did not return, each with the run that shows whether its
-- trace can still be read. For thread feedback, that is the last turn before it.
with unseen as (
    select id, run_id, thread_id, run_start_time, created_at, observed_at, is_deleted
    from raw_feedback
    anti join query_table($seen) using (id)
    where (is_by_person or not $only_people)
        and ($start is null or created_at >= $start)
        and ($end is null or created_at < $end)
        and ($sources is null or source_type in (select unnest($sources::text[])))
        and ($keys is null or key in (select unnest($keys::text[])))
        and ($run_ids is null or run_id in (select unnest($run_ids::text[])))
        and ($thread_ids is null or thread_id in (select unnest($thread_ids::text[])))
),

absent as (select * from live(unseen)),

turns as (
    select id, thread_id, start_time from raw_runs semi join absent using (thread_id) where is_root
)

select
    absent.id,
    coalesce(absent.run_id, turns.id) as run_id,
    if(absent.run_id is null, turns.start_time, absent.run_start_time) as start_time,
    absent.run_id is null and absent.thread_id is null as is_about_project
from absent
asof left join turns on absent.thread_id = turns.thread_id and absent.created_at >= turns.start_time
