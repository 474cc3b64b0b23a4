/*
kind = "public"
about = """One row per reviewer and kind of check: how often they gave a settled run's known verdicts, or how \
often a second reviewer upheld their lone passes, drawn at random."""
key = ["reviewer", "kind"]
compute = "goldgate.queues.checks:with_limits"
preview = "select reviewer, kind, n_runs, accuracy, accuracy_low, accuracy_high from this order by accuracy"

[columns]
reviewer = ["text", "The reviewer's email."]
kind = ["text", "known_answer or spot_check."]
n_runs = ["integer", "Runs checked. One that they had reviewed before is no check of known answers."]
n_right = ["integer", "Those on which every verdict of theirs held."]
accuracy = ["double", "The second over the first."]
accuracy_low = ["double", "Its lower 95% limit."]
accuracy_high = ["double", "Its upper 95% limit."]
wrong_run_ids = ["text[]", "The others, to go through together."]
*/
with by_people as not materialized (from stg_feedback where is_by_person),

given as (
    select
        run_id,
        person as reviewer,
        key,
        score_in_scale(numeric_answer(score, value), rubric, false) as number,
        labels_in_scale(given_labels(score, value, rubric), rubric) as labels,
        answer_passes(number, labels, rubric) as passes
    from newest(by_people, revised_by_people) as said
    semi join stg_check_answers using (id, observed_at)
    join stg_people as people on people.id = author_id
    join rubric using (key)
    where not is_deleted
    qualify row_number() over (partition by run_id, person, key order by coalesce(modified_at, created_at) desc) = 1
),

known_answers as (
    select
        run_id,
        reviewer,
        bool_and(coalesce(given.passes = verdicts.passes, array_to_string(labels, ' + ') = verdicts.label, false)) as is_right
    from given
    join verdicts using (run_id, key)
    anti join reviews using (run_id, reviewer)
    where not is_disputed and (number is not null or labels is not null)
    group by all
),

first_reviewers as (
    select run_id, arg_min(reviewer, reviewed_at) as reviewer
    from reviews
    semi join (from queued_runs where list_contains(reasons, 'spot_check')) using (run_id)
    where is_counted
    group by run_id
    having count(*) > 1
),

spot_checks as (
    select run_id, reviewer, bool_and(coalesce(passes, not is_disputed)) as is_right
    from first_reviewers
    join verdicts using (run_id)
    group by all
)

select
    reviewer,
    kind,
    count(*) as n_runs,
    count(*) filter (is_right) as n_right,
    coalesce(list(run_id order by run_id) filter (not is_right), []) as wrong_run_ids
from (select *, 'known_answer' as kind from known_answers union all select *, 'spot_check' from spot_checks)
group by reviewer, kind
order by reviewer, kind
