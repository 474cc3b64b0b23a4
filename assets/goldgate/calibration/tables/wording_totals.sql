/*
kind = "view"
about = "One row per rubric key and wording, with what even single reviews can tell."
*/
with totals as (
    select
        key,
        coalesce(wording, 1) as wording,
        count(distinct hash(run_id)) as n_reviewed,
        avg(original_passes::integer) as overall_pass_share
    from answers
    left join later_wordings using (run_id, key)
    where is_counted
    group by all
)

select wordings.*, coalesce(n_reviewed, 0) as n_reviewed, overall_pass_share
from wordings
left join totals using (key, wording)
