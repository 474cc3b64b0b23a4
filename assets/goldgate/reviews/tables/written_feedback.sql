/*
kind = "view"
about = "One row per version of feedback on a run in review that holds text, unredacted."
*/
with subjects as (select distinct run_id, thread_id from review_items),

written as (
    select id, observed_at, created_at, run_id, thread_id, value, comment, correction
    from stg_feedback
    where not is_deleted
        and (
            comment is not null
            or correction is not null
            or length(value) > 60
            or (value is not null and key not in (select key from label_keys))
        )
)

select
    id as feedback_id,
    observed_at,
    created_at,
    coalesce(thread.run_id, written.run_id) as run_id,
    value,
    comment,
    correction
from written
left join subjects as thread on thread.thread_id = written.thread_id
where coalesce(thread.run_id, written.run_id) in (select run_id from subjects)
