/*
kind = "public"
about = "One row per rubric key, judge version and week: the judge against people on that week's sample."
key = ["key", "judge_version", "week"]
compute = "goldgate.calibration.judge:judge_agreement_weekly"
uses = ["rubric", "key_labels"]

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
week = ["date", "The Monday of the week in which the runs started."]
n_items = ["integer", "Sampled runs with both a judge's score and a person's."]
effective_items = ["double", "The number of equally weighted runs that they are worth."]
agreement = ["double", "How often the judge gives the people's verdict, or their label on a key that cannot fail."]
agreement_low = ["double", "Its lower 95% limit."]
agreement_high = ["double", "Its upper 95% limit."]
kappa = ["double", "Cohen's kappa on the same: 1 is perfect and 0 is chance."]
kappa_low = ["double", "Its lower 95% limit."]
kappa_high = ["double", "Its upper 95% limit."]
tpr = ["double", "Of the runs that people pass, the share that the judge passes."]
tpr_low = ["double", "Its lower 95% limit."]
tpr_high = ["double", "Its upper 95% limit."]
tnr = ["double", "Of the runs that people fail, the share that the judge fails."]
tnr_low = ["double", "Its lower 95% limit."]
tnr_high = ["double", "Its upper 95% limit."]
spearman = ["double", "The rank correlation of the scores. Null if either side never varies."]
spearman_low = ["double", "Its lower 95% limit."]
spearman_high = ["double", "Its upper 95% limit."]
mean_difference = ["double", "The judge's score minus the people's."]
mean_difference_low = ["double", "Its lower 95% limit."]
mean_difference_high = ["double", "Its upper 95% limit."]
n_blind_spots = ["integer", "Sampled runs that the judge passes and people fail."]
open_dispute_share = ["double", "The share of compared runs that wait for a lead's final."]
n_sampled = ["integer", "Sampled runs, whether compared or not."]
n_unreviewed = ["integer", "Those that wait for their first review."]
n_judge_errors = ["integer", "Those on which the judge failed, or answered outside the scale."]
n_judge_missing = ["integer", "Those that it did not score."]
*/
select *, week_of(day) as week from judge_comparisons order by run_id
