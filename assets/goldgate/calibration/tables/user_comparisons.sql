/*
kind = "public"
about = """One row per reviewed run and key of user feedback on it: where users and reviewers differ. \
Reviewed runs are no random sample of user feedback."""
key = ["run_id", "user_key"]
metrics = "select difference, count(*) from this where difference is not null group by all"
preview = "select user_key, difference, count(*) as n_runs from this group by all order by n_runs desc"

[columns]
run_id = ["text", "The run."]
user_key = ["text", "The key that users wrote under."]
category = ["text", "The run's category."]
n_user_scores = ["integer", "Their scores on the run."]
user_score = ["double", "The mean of those."]
users_approve = ["boolean", "Null where calibration.user_pass_at does not name the key and its scores leave 0 to 1."]
reviewers_pass = ["boolean", "The verdict on the same key if it is in the rubric, or else on the whole run."]
failed_keys = ["text[]", "The keys that reviewers failed."]
difference = ["text", "only_users_approve or only_reviewers_pass. Null where they agree."]
*/
with scores as (select run_id, key, score from feedback where role = 'user' and score is not null and not is_error),

ranges as (select key, bool_and(score between 0 and 1) as is_share from scores group by key),

decided as (
    select run_id, bool_and(passes) as passes, list_sort(list(key) filter (not passes)) as failed_keys
    from verdicts
    semi join (from review_outcomes semi join scores using (run_id) where state in ('agreed', 'adjudicated')) using (run_id)
    group by run_id
),

opinions as (
    select run_id, key, count(*) as n_user_scores, round(avg(score), 9) as user_score
    from scores
    semi join decided using (run_id)
    group by run_id, key
),

thresholds as (select key, value::double as approves_at from json_each(setting('calibration.user_pass_at')))

select
    run_id,
    key as user_key,
    runs.category,
    n_user_scores,
    user_score,
    coalesce(
        user_score >= approves_at,
        answer_passes(score_in_scale(user_score, rubric, true), null, rubric),
        if(is_share, user_score >= 0.5, null)
    ) as users_approve,
    coalesce(verdicts.passes, decided.passes) as reviewers_pass,
    coalesce(failed_keys, []) as failed_keys,
    case
        when users_approve and not reviewers_pass then 'only_users_approve'
        when reviewers_pass and not users_approve then 'only_reviewers_pass'
    end as difference
from opinions
join decided using (run_id)
join ranges using (key)
left join thresholds using (key)
left join rubric using (key)
left join verdicts using (run_id, key)
left join runs using (run_id)
order by key, run_id
