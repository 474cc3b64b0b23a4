/*
kind = "public"
about = "One row per rubric key and two reviewers who share a run: how far those two agree."
key = ["key", "reviewer", "other_reviewer"]
compute = "goldgate.calibration.reviewers:reviewer_pairs"
uses = ["rubric", "key_labels", "shared_answers", "reviewer_codes"]
preview = "select key, reviewer, other_reviewer, n_items, agreement, kappa from this order by agreement_high"

[columns]
key = ["text", "The rubric key."]
reviewer = ["text", "The email that sorts first."]
other_reviewer = ["text", "The other email."]
n_items = ["integer", "Runs on which both have a counted answer."]
agreement = ["double", "The share of those on which they agree by the review rules."]
agreement_low = ["double", "Its lower 95% limit."]
agreement_high = ["double", "Its upper 95% limit."]
kappa = ["double", "Cohen's kappa, with quadratic weights on an ordered key. Null if no answer differs."]
mean_difference = ["double", "The first one's score minus the other's. Null on a categorical key."]
*/
select key from rubric order by key
