-- What this lake, having just read LangSmith, can say of each run that it knows.
with unanswered as (select run_id from reviews where is_completed and not is_counted),

kept as (select run_id, start_time from kept_examples where not is_removed)

select
    run_id,
    coalesce(states.start_time, kept.start_time) as start_time,
    coalesce(hold_reason = 'duplicate_input', true) or kept.run_id is not null as is_approved,
    -- A reviewer who has left, an item that was removed and an expired earlier turn withdraw nothing.
    hold_reason in ('run_incomplete', 'inline')
        or (hold_reason = 'pending' and run_id not in (from unanswered))
        or (hold_reason is null and list_bool_or(['@' not in reviewer for reviewer in reviewers])) as lacks_records
from review_states as states
full join kept using (run_id)
-- A file does not expire, so its reviews always decide.
where not starts_with(run_id, 'thread:') and run_id not in (select run_id from stg_runs where source = 'file')
