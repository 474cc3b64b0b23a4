/*
kind = "view"
about = "The answers that verdicts rest on. Any other can fail a run, and never helps one to pass."
*/
from answers
where not passes
    or (
        is_counted
        and not (is_inline and run_id in (select run_id from review_items where role not in ('adjudication', 'inline')))
    )
