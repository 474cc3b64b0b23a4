/*
kind = "internal"
about = "One row per run, rubric key and judge version: the latest usable score, on the reviewers' scale."
key = ["run_id", "key", "judge_version"]

[columns]
run_id = ["text", "The run, or `thread:` and the id of a thread that is not in review."]
key = ["text", "The rubric key."]
judge_version = ["text", "From the feedback's metadata, or else the prompt commit live at the time, or else unknown."]
score = ["double", "The score."]
label = ["text", "The category."]
passes = ["boolean", "Whether it passes."]
problem = ["text", "Why there is no score: error, out_of_scale or missing."]
scored_at = ["timestamptz", "When the judge wrote it."]
*/
-- Few runs are scored twice, so only those are sorted.
with rescored as (
    select hash(run_id, key) as subject
    from feedback
    where role = 'judge' and key in (select judge_key from rubric)
    group by subject
    having count(*) > 1
),

written as not materialized (from judge_feedback)

select * from written anti join rescored using (subject)
union all
select * from written semi join rescored using (subject)
qualify row_number() over (
    partition by run_id, key, judge_version order by problem is null desc, scored_at desc, feedback_id
) = 1
