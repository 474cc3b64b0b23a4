-- Everything that goes with a run or a thread. A run takes its whole trace with it. A turn of a
-- reviewed thread takes the thread, because the review and the example are of all its turns.
with named_traces as (
    select coalesce(trace_id, id) as trace_id, thread_id from raw_runs where id = lower($id)
    union
    select coalesce(trace_id, id), null from raw_payloads where id = lower($id)
    union
    select coalesce(trace_id, run_id), null from raw_feedback where run_id = lower($id)
    union
    select run_id, null from stg_assignment_versions where run_id = lower($id)
),

known_threads as (
    select thread_id from raw_runs
    union
    select thread_id from raw_feedback
    union
    select thread_id from stg_assignment_versions where is_thread
),

threads as (
    select thread_id from known_threads
    where thread_id = $id or (starts_with($id, '[THREAD_ID_') and redact_thread(thread_id) = $id)
    union
    select thread_id from stg_assignment_versions
    where is_thread
        and thread_id in (select thread_id from raw_runs semi join named_traces using (trace_id))
),

-- Later turns in review have it in their history, and the stored turns in between may repeat it.
carriers as (
    select run_id, start_time as carried_from from earlier_turns semi join named_traces on trace_id = turn_id
),

traces as (
    select trace_id from named_traces
    union
    select coalesce(trace_id, id) from raw_runs semi join threads using (thread_id)
    union
    select run_id from carriers
    union
    select turn_id from earlier_turns join carriers using (run_id) where start_time > carried_from
),

-- Roots, and child runs that were reviewed: those that an example could come from.
sources as (
    select trace_id as id from traces
    union
    select id from raw_runs semi join traces using (trace_id)
)

select id, 'run' as kind from sources
union
select id, 'item' from stg_assignment_versions
where run_id in (select id from sources) or thread_id in (select thread_id from threads)
union
select id, 'example' from raw_publications where source_run_id in (select id from sources)
union
select sha256(thread_id), 'thread' from threads
union
-- So that the same command can be given again.
select sha256($id), 'pseudonym' from threads where thread_id != $id and redact_thread(thread_id) = $id
