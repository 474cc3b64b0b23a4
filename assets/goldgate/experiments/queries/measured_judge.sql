-- What is known of one commit's errors on one key. The live commit's scores may give their version
-- any name, which `judges` resolves. A replaced commit is taken as it last stood.
select verdict, tpr, tnr, true as is_live
from judges
where key = $key and judge = $name and verdict != 'unmeasured'
union all
select
    judge_standing(n_items, looks_reversed, is_drifting, verdict),
    coalesce(recent_tpr, tpr),
    coalesce(recent_tnr, tnr),
    false
from judge_agreement
where key = $key and judge_version = $commit and n_items > 0
order by is_live desc
