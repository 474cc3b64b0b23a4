/*
kind = "public"
about = """One row per run, key and judge version that the judge passed and people failed, from any queue. \
Only those in the sample say how common this is."""
key = ["run_id", "key", "judge_version"]
preview = "select key, judge_version, run_id, judge_score, human_score, is_in_sample from this order by run_id desc"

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
from judge_disagreements where direction = 'only_judge_passes' order by key, judge_version, run_id
