/*
kind = "public"
about = "One row per rubric key, judge version and week: the judge against people on that week's sample."
key = ["key", "judge_version", "week"]
compute = "goldgate.calibration.judge:judge_agreement_weekly"
uses = ["rubric", "key_labels", "sampled_answers"]
settings = ["calibration.reviewer_expertise"]
shares = "judge_figures.toml"
preview = "select week, key, judge_version, n_items, agreement, kappa, tpr, tnr from this order by week desc, key"

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
week = ["date", "The Monday of the week in which the runs started."]
n_both_pass = ["double", "The confusion matrix: runs that both pass. One on which people tie is split."]
n_only_judge_passes = ["double", "Runs that only the judge passes."]
n_only_people_pass = ["double", "Runs that only people pass."]
n_both_fail = ["double", "Runs that both fail."]
*/
select *, week_of(day) as week from judge_comparisons order by run_id
