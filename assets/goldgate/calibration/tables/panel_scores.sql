/*
kind = "view"
about = "One row per sampled run and key with a counted answer: what its reviewers say together."
*/
with sampled as (
    select *, count(*) over (partition by run_id, key, original_label) as label_count
    from answers
    semi join calibration_sample using (run_id)
    where is_counted and not is_inline
),

ranked as (select *, label_count = max(label_count) over (partition by run_id, key) as is_top from sampled),

tallies as (
    select
        run_id,
        key,
        round(avg(original_score), 9) as score,
        list_sort(list(distinct original_label) filter (is_top and original_label is not null)) as labels,
        avg(original_passes::integer) as pass_share
    from ranked
    group by all
)

select
    run_id,
    key,
    score,
    labels,
    if(
        scale in ('ordinal', 'continuous'),
        answer_passes(score, labels, rubric)::integer,
        (sign(pass_share - 0.5) + 1) / 2
    ) as passes
from tallies
join rubric using (key)
