/*
kind = "view"
about = "One row per feedback key whose values are labels from a list, and not anyone's own words."
*/
select unnest([key, key || '.final', judge_key]) as key from rubric
union
select id from raw_feedback_configs where type = 'categorical'
union
select 'goldgate.exported'
