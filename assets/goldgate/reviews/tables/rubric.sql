/*
kind = "public"
about = "One row per rubric key."
key = ["key"]
preview = "select key, scale, is_required, is_assertion, pass_at, judge_key from this order by key"

[columns]
key = ["text", "The feedback key."]
scale = ["text", "binary, ordinal, continuous or categorical."]
is_required = ["boolean", "Whether a review must answer it."]
is_assertion = ["boolean", "Whether it is a hard rule."]
since = ["date", "The day from which it is required, if the policy gives one."]
min = ["double", "The lowest score."]
max = ["double", "The highest score."]
pass_at = ["double", "The worst score that passes."]
tolerance = ["double", "How far apart agreeing scores may be."]
lower_is_better = ["boolean", "Whether low scores pass."]
categories = ["text[]", "The labels of a categorical key."]
passing = ["text[]", "The labels that pass."]
agreement = ["text", "unanimous or majority."]
multi_select = ["boolean", "Whether an answer may hold several labels."]
judge_key = ["text", "The feedback key that the judge writes."]
judge_min = ["double", "The judge's score that stands for min."]
judge_max = ["double", "The judge's score that stands for max."]
config_scores = ["double[]", "The category numbers in LangSmith's config for the key."]
config_labels = ["text[]", "Their labels, in the same order."]
*/
with keys as (select key, value as rules from json_each(setting('rubric')))

select
    keys.key,
    rules ->> 'scale' as scale,
    rules ->> 'required' as is_required,
    rules ->> 'assertion' as is_assertion,
    rules ->> 'since' as since,
    rules ->> 'min' as min,
    rules ->> 'max' as max,
    rules ->> 'pass_at' as pass_at,
    rules ->> 'tolerance' as tolerance,
    coalesce(rules ->> 'lower_is_better', 'false') as lower_is_better,
    rules ->> '$.categories[*]' as categories,
    rules ->> '$.passing[*]' as passing,
    coalesce(rules ->> 'agreement', 'unanimous') as agreement,
    coalesce(rules ->> 'multi_select', 'false') as multi_select,
    coalesce(rules ->> '$.judge.key', keys.key) as judge_key,
    coalesce(rules ->> '$.judge.min', rules ->> 'min') as judge_min,
    coalesce(rules ->> '$.judge.max', rules ->> 'max') as judge_max,
    scales.scores as config_scores,
    scales.labels as config_labels
from keys
left join stg_scales as scales using (key)
