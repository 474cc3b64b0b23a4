-- Each judge with the verdict that the report gives it.
with blind_spots as (
    select distinct subject as judge, rubric_keys[1] as key, true as is_biased from judge_findings where kind = 'judge_bias'
)

select
    if(judge = 'unknown', 'unnamed', judge) as judge,
    judge_key as writes,
    key as "measured by",
    n_scores as "scores under it",
    if(is_biased, 'blind_spot', verdict) as verdict,
    format('{:.0f}%', 100 * tpr) as "TPR",
    format('{:.0f}%', 100 * tnr) as "TNR"
from judges
left join blind_spots using (key, judge)
order by judge_key, key
