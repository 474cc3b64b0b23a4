/*
kind = "view"
about = "One row per feedback key whose values are labels from a list, and not anyone's own words."
*/
select unnest([key, final_key(key), judge_key]) as key from rubric
union
select key from stg_scales where has_labels
union
select 'goldgate.exported'
