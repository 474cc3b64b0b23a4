/*
kind = "public"
about = "One row per failure mode in the policy: how common it is, which way it is going, and whether the dataset tests it."
key = ["mode"]
compute = "goldgate.quality.modes:failure_modes"
uses = ["sampled_verdicts", "failures", "app_versions"]
metrics = "select mode, share from this"
preview = "select mode, trend, n_runs, share, share_low, share_high, n_examples from this order by n_runs desc"

[columns]
mode = ["text", "Its name."]
description = ["text", "From the policy."]
n_runs = ["integer", "Failed runs that have it, from any queue."]
n_model_labelled = ["integer", "Those that got it from the model."]
n_sampled = ["integer", "Those in the random sample."]
share = ["double", "The share of production that has it, from the random sample. Failures with no mode are not counted. Null while none there has been labelled."]
share_low = ["double", "Its lower 95% limit."]
share_high = ["double", "Its upper 95% limit."]
by_version = ["json", "For each version with sampled reviews, oldest first: version, n_reviewed, share, share_low and share_high."]
trend = ["text", "rising, falling or unclear: the last of those versions against the one before. Null without two."]
n_examples = ["integer", "Examples in the dataset that come from runs with it."]
reading = ["text", "The row in plain words."]
*/
with found as (select run_id, labelled_by, unnest(modes) as mode from failures),

declared as (select key as mode, value ->> '$' as description from json_each(setting('failure_modes')))

select
    mode,
    description,
    count(run_id) as n_runs,
    count(*) filter (labelled_by = 'model') as n_model_labelled,
    count(source_run_id) as n_examples
from declared
left join found using (mode)
left join (select source_run_id from examples) on source_run_id = run_id
group by all
order by n_runs desc, mode
