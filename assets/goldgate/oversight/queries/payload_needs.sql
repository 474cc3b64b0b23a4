-- Each stored payload, with whether it is still needed. Any completed review may back an example
-- or a judge's label, under this policy or the next, unless a lead has excluded the run.
with excluded as (select run_id from review_outcomes where state = 'excluded'),

items as (
    select run_id, thread_id
    from latest(stg_assignment_versions)
    where (status = 'open' and not is_deleted)
        or id in (select id from stg_assignment_versions where len(completed_by) > 0 or status = 'completed')
    union all
    select run_id, null from finals
    union all
    select run_id, thread_id from assignments anti join stg_assignments using (item_id)
),

reviewed as (select run_id from items anti join excluded using (run_id) where run_id is not null),

needed as (
    select run_id from reviewed
    union
    select turn_id from earlier_turns semi join reviewed using (run_id)
    union
    select id from trace_parts semi join reviewed on run_id = turn_id
    union
    select id
    from raw_runs
    semi join items using (thread_id)
    where is_root and id not in (select turn_id from thread_turns semi join excluded using (run_id))
),

payloads as (
    select
        id,
        bool_or(id in (from needed) or coalesce(trace_id in (from needed), false)) as is_needed,
        bool_or(not is_deleted) as has_content,
        max(observed_at) filter (not is_deleted) as read_at
    from raw_payloads
    group by id
)

select
    list(id) filter (not is_needed and read_at < now() - to_days($days)) as expired,
    list(id) filter (is_needed and not has_content) as needed_again
from payloads
