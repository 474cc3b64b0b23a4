/*
kind = "public"
about = "One row per run in review and rubric key that has an answer or a lead's final."
key = ["run_id", "key"]
preview = """
select run_id, key, passes, score, n_answers, is_disputed, has_final
from this order by is_disputed desc, run_id desc
"""

[columns]
run_id = ["text", "The run."]
key = ["text", "The rubric key."]
n_answers = ["integer", "Counted answers, and failing ones from incomplete reviews."]
reviewers_agree = ["boolean", "Whether those answers agree, whatever a lead said. Null with none."]
is_disputed = ["boolean", "Whether the key still needs a lead's final."]
has_final = ["boolean", "Whether a lead has settled it."]
score = ["double", "The final, or the mean of agreeing scores. Null while disputed."]
label = ["text", "The final, or the agreed category. Null while disputed."]
passes = ["boolean", "Whether the verdict passes. Null while disputed, or if the key cannot fail."]
final_by = ["text", "The lead who set the final."]
final_at = ["timestamptz", "When they set it."]
*/
with by_label as (
    select
        run_id,
        key,
        label,
        count(*) as label_count,
        min(score) as lowest,
        max(score) as highest,
        sum(score) as total,
        bool_and(passes) as all_pass,
        bool_or(passes) as any_passes
    from votes
    group by all
),

tallies as (
    select
        run_id,
        key,
        sum(label_count)::integer as n_answers,
        min(lowest) as lowest,
        max(highest) as highest,
        sum(total) / n_answers as mean,
        bool_and(all_pass) as all_pass,
        bool_or(any_passes) as any_passes,
        max(label_count) as top_count,
        arg_max_null(label, label_count) as top_label,
        arg_max_null(by_label.all_pass, label_count) as top_passes
    from by_label
    group by run_id, key
),

agreement as (
    select
        tallies.*,
        rubric.scale,
        rubric.tolerance,
        if(
            rubric.scale = 'categorical',
            top_count = n_answers or (rubric.agreement = 'majority' and 2 * top_count > n_answers),
            round(highest - lowest, 9) <= rubric.tolerance and all_pass = any_passes
        ) as reviewers_agree
    from tallies
    join rubric using (key)
),

contradicted as (
    select distinct run_id, key, true as is_contradicted
    from agreement
    join finals as other using (run_id, key)
    where not other.is_by_lead
        and other.is_readable
        and if(
            scale = 'categorical',
            other.label != top_label,
            round(greatest(highest, other.score) - least(lowest, other.score), 9) > tolerance
                or other.passes != all_pass
        )
),

lead_finals as (
    select * from finals semi join rubric using (key) semi join review_items using (run_id) where stands
),

settled as (
    select
        *,
        coalesce(final.is_readable, false) as has_final,
        -- A lead's final outside the scale cannot be read, so the key stays disputed.
        coalesce(not final.is_readable, not reviewers_agree or is_contradicted is not null) as is_disputed
    from agreement
    left join contradicted using (run_id, key)
    full join lead_finals as final using (run_id, key)
)

select
    run_id,
    key,
    coalesce(n_answers, 0) as n_answers,
    reviewers_agree,
    is_disputed,
    has_final,
    case when has_final then score when not is_disputed then round(mean, 9) end as score,
    case when has_final then label when not is_disputed then top_label end as label,
    case when has_final then passes when not is_disputed then top_passes end as passes,
    if(has_final, set_by, null) as final_by,
    if(has_final, set_at, null) as final_at
from settled
