-- Runs in review, and turns of threads in review, that are not stored in their finished form,
-- or that a migration wants read again.
with wanted as (
    select run_id, start_time from assignments where not is_thread and is_in_review and source != 'file'
    union all
    select id, start_time from raw_runs where id in (select run_id from assignments where source = 'file')
    union all
    select id, start_time
    from raw_runs
    where is_root
        and thread_id in (select thread_id from assignments where is_thread and is_in_review)
    union all
    select turn_id, start_time from earlier_turns
),

stored_or_rejected as (
    select id as run_id from raw_payloads anti join live(raw_stale_payloads) using (id) where end_time is not null
    union all
    select id from raw_forgotten
    union all
    -- A record that was set aside is tried again each week, in case it or the limit has changed.
    select record_id
    from live(raw_rejections)
    where source = 'raw_payloads' and (current_date - observed_at::date + 1) % 7 != 0
)

select run_id, min(start_time) as start_time from wanted anti join stored_or_rejected using (run_id) group by run_id
