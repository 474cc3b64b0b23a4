/*
kind = "view"
about = "One row per counted answer, as it stood on completion, in numbers for the statistics."
*/
select
    key,
    run_id,
    (hash(run_id) >> 2)::bigint as item,
    reviewer_codes.code as reviewer,
    item + reviewer_codes.code as position,
    coalesce(original_score, list_position(labels, original_label)) as value,
    original_passes::tinyint as passes
from answers
join reviewer_codes using (reviewer)
left join key_labels using (key)
where is_counted
