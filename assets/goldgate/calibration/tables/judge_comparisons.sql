/*
kind = "public"
about = "One row per run in the calibration sample, judged key and judge version: the judge beside the people."
key = ["run_id", "key", "judge_version"]
preview = """
select day, key, judge_version, run_id, judge_passes, human_passes, agreement
from this order by day desc, agreement
"""

[columns]
run_id = ["text", "The run."]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge. Where none scored the run, the one that scored the sampled run before it."]
day = ["date", "When the run started."]
cluster_id = ["text", "Its thread, or else the run. Intervals count each cluster as one draw."]
weight = ["double", "The inverse of its inclusion probability, or the median weight if that is unknown."]
judge_score = ["double", "The judge's score, on the reviewers' scale."]
judge_label = ["text", "The judge's category."]
judge_passes = ["boolean", "Whether that passes."]
judge_problem = ["text", "Why there is no score: error, out_of_scale or missing."]
human_score = ["double", "The final, or else the reviewers' mean."]
human_labels = ["text[]", "The final, or else the commonest category. Several if they tie."]
human_passes = ["double", "1 if people pass the run, 0 if they fail it, and 0.5 if they tie."]
agreement = ["double", "1 if the verdicts match, or the labels on a key that cannot fail. Null without both sides."]
is_open_dispute = ["boolean", "Whether the key waits for a lead's final."]
is_pending = ["boolean", "Whether the run waits for more reviews."]
is_unreviewed = ["boolean", "Whether it waits, and has no answer to this key yet."]
*/
with sampled as (select distinct run_id, start_time from sampled_verdicts),

scored as (
    select run_id, key, judge_version, start_time, score, label, passes, problem
    from judge_scores
    join sampled using (run_id)
),

versions as (select key, start_time, max(judge_version) as judge_version from scored group by all),

first_versions as (select key, arg_min(judge_version, start_time) as first_version from versions group by key),

unscored as (
    select run_id, key, coalesce(judge_version, first_version) as judge_version, 'missing' as problem
    from (from sampled cross join first_versions) as expected
    anti join scored using (run_id, key)
    asof left join versions using (key, start_time)
),

judged as (select * exclude (start_time) from scored union all by name from unscored)

select
    run_id,
    key,
    judge_version,
    start_time::date as day,
    cluster_id,
    weight,
    score as judge_score,
    label as judge_label,
    passes as judge_passes,
    problem as judge_problem,
    human_score,
    human_labels,
    human_passes,
    verdict_agreement(passes, label, human_passes, human_labels) as agreement,
    is_open_dispute,
    is_pending,
    is_pending and human_score is null and human_labels is null as is_unreviewed
from judged
join sampled_verdicts using (run_id, key)
