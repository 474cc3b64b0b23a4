/*
kind = "public"
about = "One row per rubric key: how far reviewers agree, before any adjudication."
key = ["key"]
compute = "goldgate.calibration.reviewers:reviewer_agreement"
uses = ["rubric"]
metrics = "select 'alpha ' || key, alpha from this"

[columns]
key = ["text", "The rubric key."]
n_items = ["integer", "Runs with two or more counted answers."]
raw_agreement = ["double", "The share of pairs of answers to a run that are equal."]
alpha = ["double", "Krippendorff's alpha: 1 is perfect and 0 is chance."]
alpha_low = ["double", "The lower 95% limit of alpha."]
alpha_high = ["double", "The upper 95% limit of alpha."]
ac1 = ["double", "Gwet's AC1."]
pass_share = ["double", "The share of those answers that pass."]
undefined_reason = ["text", "Why alpha is null."]
*/
select
    key,
    dense_rank() over (order by run_id) as item,
    coalesce(original_score, dense_rank() over (partition by key order by original_label)) as value,
    if(count(*) over (partition by key, run_id) > 1, original_passes::integer, null) as passes
from answers
where is_counted
