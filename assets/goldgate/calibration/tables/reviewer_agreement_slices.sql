/*
kind = "public"
about = "One row per rubric key and week, queue or category: how far reviewers agree there. A queue or category has only the current wording."
key = ["key", "dimension", "slice"]
compute = "goldgate.calibration.reviewers:reviewer_agreement_slices"
uses = ["rubric", "key_labels", "shared_answers", "wordings"]
settings = ["min_reliability", "calibration.min_runs", "calibration.target_reliability"]
shares = "agreement_figures.toml"
preview = """
select key, dimension, slice, verdict, n_items, alpha
from this qualify dimension <> 'week' or slice = max(slice) over (partition by key, dimension)
order by verdict <> 'unclear_rubric', alpha
"""

[columns]
key = ["text", "The rubric key."]
dimension = ["text", "week, queue or category."]
slice = ["text", "The Monday of the week in which the runs started, the queue's name, or the category."]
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
    where queue not in (select queue from stg_queues where role = 'adjudication')
    group by queue
)

select * from slices where slice is not null order by dimension, slice
