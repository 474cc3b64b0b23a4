/*
kind = "public"
about = """One row per run, key and judge version on which the judge's verdict is not the people's, from any \
queue, with the text. Only those in the sample say how common this is."""
key = ["run_id", "key", "judge_version"]
compute = "goldgate.calibration.disagreements:with_text"
uses = ["reviewed_content"]
preview = "select key, judge_version, direction, run_id, judge_score, human_score from this order by run_id desc"

[columns]
run_id = ["text", "The run."]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
direction = ["text", "only_judge_passes or only_people_pass."]
is_in_sample = ["boolean", "Whether the run is in the random sample."]
category = ["text", "The run's category."]
judge_score = ["double", "The judge's score, on the reviewers' scale."]
judge_label = ["text", "The judge's category."]
human_score = ["double", "The final, or the mean of agreeing scores."]
human_label = ["text", "The final, or the agreed category."]
has_final = ["boolean", "Whether a lead decided it."]
inputs = ["text", "The first 2,000 characters of its inputs in reviewed_content."]
outputs = ["text", "Likewise of its outputs."]
judge_comment = ["text", "The judge's latest reason on this key, redacted."]
notes = ["text[]", "The people's reasons, redacted."]
url = ["text", "Its page in LangSmith."]
*/
with differing as (
    select
        run_id,
        key,
        judge_version,
        if(judge.passes, 'only_judge_passes', 'only_people_pass') as direction,
        judge.score as judge_score,
        judge.label as judge_label,
        verdicts.score as human_score,
        verdicts.label as human_label,
        has_final,
        judge.scored_at
    from judge_scores as judge
    join verdicts using (run_id, key)
    where judge.passes != verdicts.passes
),

comments as (
    select run_id, rubric.key, coalesce(modified_at, created_at) as scored_at, max(comment) as judge_comment
    from feedback
    join rubric on rubric.judge_key = feedback.key
    where role = 'judge' and comment is not null
    group by all
),

reasons as (
    select run_id, differing.key, list(note order by written_at, feedback_id) as notes
    from (select distinct run_id, key from differing) as differing
    join notes using (run_id)
    where coalesce(notes.key = differing.key, true)
    group by all
)

select
    differing.* exclude (scored_at),
    run_id in (select run_id from calibration_sample) as is_in_sample,
    runs.category,
    judge_comment,
    coalesce(notes, []) as notes,
    runs.url
from differing
left join comments using (run_id, key, scored_at)
left join reasons using (run_id, key)
left join runs using (run_id)
order by key, judge_version, run_id
