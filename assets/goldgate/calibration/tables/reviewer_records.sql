/*
kind = "view"
about = "One row per key and reviewer: how often they agree with peers and with finals."
*/
with pairs_both_ways as (
    select key, unnest([reviewer, other_reviewer]) as reviewer, n_items, round(n_items * agreement) as n_agreed
    from reviewer_pairs
),

with_peers as (
    select key, reviewer, sum(n_agreed) / sum(n_items) as peer_agreement from pairs_both_ways group by all
),

with_finals as (
    select
        key,
        reviewer,
        count(*) as n_finals,
        avg(
            answers_agree(
                original_score, original_label, original_passes, final.score, final.label, final.passes, rubric
            )::integer
        ) as final_agreement
    from answers
    join (from verdicts where has_final) as final using (run_id, key)
    join rubric using (key)
    where is_counted
    group by all
),

own as (
    select key, reviewer, count(*) as n_answers, avg(original_passes::integer) as pass_rate
    from answers
    where is_counted
    group by all
)

select own.*, peer_agreement, coalesce(n_finals, 0) as n_finals, final_agreement
from own
left join with_peers using (key, reviewer)
left join with_finals using (key, reviewer)
