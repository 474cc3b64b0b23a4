/*
kind = "view"
about = "The counted answers, as they stood on completion, on sampled runs that have two or more."
*/
select run_id, key, reviewer, original_score as score, original_label as label, original_passes as passes
from answers
semi join calibration_sample using (run_id)
where is_counted and not is_inline
qualify count(*) over (partition by run_id, key) > 1
