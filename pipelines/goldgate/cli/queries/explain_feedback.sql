select
    key,
    concat_ws(': ', role, ignored_reason) as role,
    coalesce(author, judge_version) as "by",
    concat_ws(' ', coalesce(value, format('{:g}', score)), if(is_out_of_scale, '(outside the scale)', null)) as answer,
    concat_ws(' ', comment, correction) as comment,
    modified_at as "at"
from feedback
where run_id = $run_id
order by key, modified_at
