/*
kind = "view"
about = "One row per judge feedback row and rubric key that it answers, on the reviewers' scale."
*/
with written as (
    select
        feedback_id,
        coalesce(run_id, 'thread:' || thread_id) as run_id,
        hash(feedback.run_id, feedback.key) as subject,
        rubric,
        judge_version,
        is_error,
        coalesce(modified_at, created_at) as scored_at,
        created_at,
        coalesce(feedback.score, words.score) as given_score,
        if(
            regexp_matches(value, '^[\[{]|^(true|false)$'), try_cast(value as json), to_json(value)
        ) as given_value
    from feedback
    join rubric on rubric.judge_key = feedback.key
    left join judge_words as words on words.key = rubric.key and words.word = feedback.value
    where role = 'judge'
),

on_scale as (
    select
        *,
        if(
            is_error,
            null,
            score_in_scale(on_rubric_scale(numeric_answer(given_score, given_value), rubric), rubric, true)
        ) as score,
        if(is_error, null, labels_in_scale(given_labels(given_score, given_value, rubric), rubric)) as labels
    from written
),

versions as (
    select judge_version, redact(judge_version) as redacted
    from (select distinct judge_version from feedback where role = 'judge')
)

select
    feedback_id,
    run_id,
    subject,
    rubric.key,
    coalesce(versions.redacted, live.judge_version, 'unknown') as judge_version,
    score,
    array_to_string(labels, ' + ') as label,
    answer_passes(score, labels, rubric) as passes,
    case
        when is_error then 'error'
        when score is not null or labels is not null then null
        when given_score is null and given_value is null then 'missing'
        else 'out_of_scale'
    end as problem,
    scored_at
from on_scale
left join versions using (judge_version)
left join judge_prompt_versions as live
    on created_at >= live.live_from
    and created_at < coalesce(live.live_until, 'infinity')
    and list_contains(live.keys, rubric.key)
