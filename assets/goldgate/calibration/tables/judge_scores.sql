/*
kind = "view"
about = "One row per run, key and judge version. With a `problem`, the score, label and passes are null."
*/
with written as (from judge_feedback)

from standing_scores(written)
