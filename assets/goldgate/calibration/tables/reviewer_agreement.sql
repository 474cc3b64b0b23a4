/*
kind = "public"
about = "One row per rubric key: how far reviewers agree, before any adjudication."
key = ["key"]
compute = "goldgate.calibration.reviewers:reviewer_agreement"
uses = ["rubric", "key_labels", "shared_answers"]
metrics = "select 'alpha ' || key, alpha from this"

[columns]
key = ["text", "The rubric key."]
n_items = ["integer", "Runs with two or more counted answers."]
n_ratings = ["integer", "The answers on those runs."]
raw_agreement = ["double", "The share of pairs of answers to a run that are equal."]
within_tolerance = ["double", "The share of pairs within the tolerance. Ordinal and continuous keys."]
dispute_rate = ["double", "The share of those runs on which answers disagree by the review rules."]
alpha = ["double", "Krippendorff's alpha: 1 is perfect and 0 is chance."]
alpha_low = ["double", "The lower 95% limit of alpha."]
alpha_high = ["double", "The upper 95% limit of alpha."]
undefined_reason = ["text", "Why alpha is null."]
ac1 = ["double", "Gwet's AC1, which stays high when one answer dominates. Null on a continuous key."]
ac2 = ["double", "Gwet's AC2 with quadratic weights. Ordinal keys."]
class_shares = ["map(text, double)", "Each score's or label's share of the answers. Null on a continuous key."]
pass_share = ["double", "The share of the answers that pass."]
verdict = ["text", "reliable, unclear_rubric or too_few_runs."]
more_runs_needed = ["integer", "About how many more runs would give a verdict. Null if none would."]
recommended_reviewers = ["integer", "Reviewers a run needs to reach target_reliability, from 1 to 5."]
reading = ["text", "The row in plain words."]
mean_absolute_difference = ["double", "The usual distance between two answers. Ordinal and continuous keys."]
rare_class_agreement = ["double", "How often a second reviewer repeats the least used answer."]

[checks.rubric_is_clear]
about = "Reviewers agree too little on these keys. See recurring_disputes, and reword the question."
failing = "select key from this where verdict = 'unclear_rubric'"
blocking = false
*/
select key from rubric order by key
