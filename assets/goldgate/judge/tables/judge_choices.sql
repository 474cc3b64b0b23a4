/*
kind = "view"
about = "One row per prompt in the policy: the runs that its last refresh chose."
*/
with chosen as (
    select * replace (coalesce(prompt, (select any_value(prompt) from judge_keys where is_default)) as prompt)
    from raw_judge_sets
)

select prompt, members, lessons, tuning
from chosen
where prompt in (select prompt from judge_keys)
qualify row_number() over (partition by prompt order by observed_at desc) = 1
