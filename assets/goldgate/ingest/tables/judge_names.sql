/*
kind = "view"
about = "One row per rubric key and commit that has scored it, with the name that people know it by."
*/
select distinct unnest(keys) as key, judge_version, judge from judge_prompt_versions
