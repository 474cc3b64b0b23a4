/*
kind = "public"
about = """One row per rubric key and judge version: the judge against people on the calibration sample, \
weighted by inclusion probability."""
key = ["key", "judge_version"]
compute = "goldgate.calibration.judge:judge_agreement"
uses = ["rubric", "key_labels", "sampled_answers", "unreliable_keys", "judge_drift"]
metrics = "select concat_ws(' ', 'agreement', key, judge_version), agreement from this"

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "From the feedback's metadata, or else the prompt commit live at the time, or else unknown."]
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
unreviewed_share = ["double", "n_unreviewed over n_sampled."]
agreement_at_worst = ["double", "Agreement if every open dispute goes against the judge."]
agreement_at_best = ["double", "Agreement if every one goes its way."]
ceiling = ["double", "How often a reviewer gives another reviewer's verdict, on the compared runs that have two."]
ceiling_low = ["double", "Its lower 95% limit."]
ceiling_high = ["double", "Its upper 95% limit."]
ceiling_gap = ["double", "How often the judge does so on those runs, minus the ceiling."]
ceiling_gap_low = ["double", "Its lower 95% limit."]
ceiling_gap_high = ["double", "Its upper 95% limit."]
alt_test_winning_rate = ["double", "The share of reviewers whom the judge can stand in for. Needs three with 30 runs each."]
alt_test_advantage = ["double", "How often the judge is at least as close to the others as the reviewer left out."]
passes_alt_test = ["boolean", "Whether the winning rate is one half or more."]
verdict = ["text", "reliable, unreliable or too_few_runs, by kappa's limits over the version's whole life; or unclear_rubric."]
reading = ["text", "The row in plain words."]

[checks.judge_is_reliable]
about = "These judges agree too little with reviewers for their scores to be used. See judge_blind_spots."
failing = "select key || ' ' || judge_version from this where verdict = 'unreliable'"
blocking = false
*/
from judge_comparisons order by run_id
