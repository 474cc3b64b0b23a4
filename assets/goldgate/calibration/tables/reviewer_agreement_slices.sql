/*
kind = "public"
about = "One row per rubric key and week, queue or category: how far reviewers agree there."
key = ["key", "dimension", "slice"]
compute = "goldgate.calibration.reviewers:reviewer_agreement_slices"
uses = ["rubric", "key_labels", "shared_answers"]

[columns]
key = ["text", "The rubric key."]
dimension = ["text", "week, queue or category."]
slice = ["text", "The Monday of the week in which the runs started, the queue's name, or the category."]
n_items = ["integer", "Runs with two or more counted answers."]
n_ratings = ["integer", "The answers on those runs."]
raw_agreement = ["double", "The share of pairs of answers to a run that are equal."]
within_tolerance = ["double", "The share of pairs within the tolerance. Ordinal and continuous keys."]
dispute_rate = ["double", "The share of those runs on which answers disagree by the review rules."]
alpha = ["double", "Krippendorff's alpha: 1 is perfect and 0 is chance."]
alpha_low = ["double", "The lower 95% limit of alpha."]
alpha_high = ["double", "The upper 95% limit of alpha."]
undefined_reason = ["text", "Why alpha is null."]
ac1 = ["double", "Gwet's AC1, which stays high when one answer dominates. Null on a continuous key."]
ac2 = ["double", "Gwet's AC2 with quadratic weights. Ordinal keys."]
class_shares = ["map(text, double)", "Each score's or label's share of the answers. Null on a continuous key."]
pass_share = ["double", "The share of the answers that pass."]
verdict = ["text", "reliable, unclear_rubric or too_few_runs."]
more_runs_needed = ["integer", "About how many more runs would give a verdict. Null if none would."]
recommended_reviewers = ["integer", "Reviewers a run needs to reach target_reliability, from 1 to 5."]
reading = ["text", "The row in plain words."]
*/
with placed as (
    select hash(run_id) as item, week_of(coalesce(start_time, queued_at)) as week, category, queues
    from review_outcomes
    left join runs using (run_id)
),

in_queues as (select item, unnest(queues) as queue from placed),

slices as (
    select 'week' as dimension, week::text as slice, list(item) as items from placed group by week
    union all
    select 'category', category, list(item) from placed group by category
    union all
    select 'queue', queue, list(item)
    from in_queues
    where queue not in (select queue from policy_queues where role = 'adjudication')
    group by queue
)

select * from slices where slice is not null order by dimension, slice
