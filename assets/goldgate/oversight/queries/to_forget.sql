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
    union
    select id, null from raw_rated_items where id = $id
    union
    select lower($id), null from raw_curated where lower($id) in (id, source_run_id)
    union
    -- A kept example may be all that is left of its run, and has its thread only as published.
    select id, null from raw_kept_examples where id in ($id, lower($id)) or thread_id in ($id, redact_thread($id))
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

-- Later turns may repeat it, and have it in their history. So may those that are still to come.
continued as (
    select thread_id, min(start_time) as since
    from raw_runs
    semi join named_traces using (trace_id)
    where is_root and thread_id is not null and setting('dataset.thread_input') = 'history'
    group by thread_id
),

later_turns as (
    select coalesce(trace_id, id) as trace_id from raw_runs join continued using (thread_id) where start_time > since
),

traces as (
    select trace_id from named_traces
    union
    select coalesce(trace_id, id) from raw_runs semi join threads using (thread_id)
    union
    select trace_id from later_turns
),

-- Roots, and child runs that were reviewed: those that an example could come from.
sources as (
    select trace_id as id from traces
    union
    select id from raw_runs semi join traces using (trace_id)
    union
    select id from raw_curated where source_run_id in (from traces)
)

select id, 'run' as kind from sources
union
select sha256('rest of ' || thread_id), 'rest of thread' from continued
union
select id, 'item' from stg_assignment_versions
where run_id in (select id from sources) or thread_id in (select thread_id from threads)
union
select id, 'example' from raw_publications where source_run_id in (select id from sources)
union
select sha256(thread_id), 'thread' from threads
union
-- So that the same command can be given again.
select sha256($id), 'thread' from raw_kept_examples where thread_id in ($id, redact_thread($id))
union
select sha256($id), 'pseudonym' from threads where thread_id != $id and redact_thread(thread_id) = $id
