/*
kind = "public"
about = "One row per run that only a lead can move on, and whether a queue has put it before them."
key = ["run_id"]
metrics = "select status, count(*) from this group by status"
preview = "select run_id, hold_reason, status, decided_at from this order by decided_at, run_id"

[columns]
run_id = ["text", "The run."]
hold_reason = ["text", "As in review_states."]
status = ["text", "queued for the leads, unqueued, or expired in LangSmith before it could be queued."]
decided_at = ["timestamptz", "When its last review came in."]
*/
with queued as (
    select coalesce(stays.run_id, turns.run_id) as run_id
    from item_stays as stays
    left join thread_turns as turns using (thread_id)
    where role = 'adjudication' and status = 'open'
)

select
    run_id,
    hold_reason,
    case
        when run_id in (from queued) then 'queued'
        when run_id in (select run_id from raw_queueings where status = 'expired') then 'expired'
        else 'unqueued'
    end as status,
    decided_at
from review_states
where needs_lead(hold_reason)
order by decided_at, run_id
