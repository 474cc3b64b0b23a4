/*
kind = "public"
about = "One row per rubric key: how far reviewers agree, before any adjudication."
key = ["key"]
compute = "goldgate.calibration.reviewers:reviewer_agreement"
uses = ["rubric", "key_labels", "shared_answers"]
settings = ["min_reliability", "calibration.min_runs", "calibration.target_reliability"]
shares = "agreement_figures.toml"
metrics = "select 'alpha ' || key, alpha from this"

[columns]
key = ["text", "The rubric key."]
mean_absolute_difference = ["double", "The usual distance between two answers. Ordinal and continuous keys."]
rare_class_agreement = ["double", "How often a second reviewer repeats the least used answer."]

[checks.rubric_is_clear]
about = "Reviewers agree too little on these keys. See recurring_disputes, and reword the question."
failing = "select key from this where verdict = 'unclear_rubric'"
blocking = false
*/
select key from rubric order by key
