/*
kind = "view"
about = "The answers that verdicts rest on. Any other can fail a run, and never helps one to pass."
*/
with queued_since as (
    select run_id
    from review_items
    semi join (from answers where is_inline) using (run_id)
    where role not in ('adjudication', 'inline')
)

from answers
where not passes or (is_counted and not (is_inline and run_id in (from queued_since)))
