/*
kind = "public"
about = """One row per run, key and judge version that the judge passed and people failed, from any queue. \
Only those in the sample say how common this is."""
key = ["run_id", "key", "judge_version"]

[columns]
run_id = ["text", "The run."]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
category = ["text", "The run's category."]
judge_score = ["double", "The judge's score, on the reviewers' scale."]
judge_label = ["text", "The judge's category."]
human_score = ["double", "The final, or the mean of agreeing scores."]
human_label = ["text", "The final, or the agreed category."]
has_final = ["boolean", "Whether a lead failed it."]
is_in_sample = ["boolean", "Whether the run is in the calibration sample."]
*/
with failed as (from verdicts where not passes)

select
    run_id,
    key,
    judge_version,
    runs.category,
    judge.score as judge_score,
    judge.label as judge_label,
    failed.score as human_score,
    failed.label as human_label,
    has_final,
    run_id in (select run_id from calibration_sample) as is_in_sample
from judge_scores as judge
join failed using (run_id, key)
left join runs using (run_id)
where judge.passes
order by key, judge_version, run_id
