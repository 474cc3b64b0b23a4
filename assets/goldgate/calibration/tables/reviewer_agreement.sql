/*
kind = "public"
about = "One row per rubric key: how far reviewers agree under its current wording, before any adjudication."
key = ["key"]
compute = "goldgate.calibration.reviewers:reviewer_agreement"
uses = ["rubric", "key_labels", "shared_answers"]
settings = ["min_reliability", "calibration.min_runs", "calibration.target_reliability"]
shares = "agreement_figures.toml"
metrics = "select 'alpha ' || key, alpha from this"
preview = "select key, verdict, n_items, alpha, alpha_low, alpha_high, dispute_rate from this order by alpha"

[columns]
key = ["text", "The rubric key."]
wording = ["integer", "1, unless it has been reworded. See reviewer_agreement_wordings."]
n_reviewed = ["integer", "Runs with at least one counted answer."]
overall_pass_share = ["double", "The share of all their answers that pass."]
mean_absolute_difference = ["double", "The usual distance between two answers. Ordinal and continuous keys."]
rare_class_agreement = ["double", "How often a second reviewer repeats the least used answer."]

[checks.rubric_is_clear]
about = "Reviewers agree well enough on each rubric key."
advice = """Reword the question. `goldgate sql "select key, category, split, n_disputes from recurring_disputes"` \
shows where they part."""
failing = "select key from this where verdict = 'unclear_rubric'"
blocking = false
*/
from wording_totals where is_current order by key
