/*
kind = "view"
about = "One row per run and key that was first answered after a rewording. All others are of wording 1."
*/
with reworded as (from wordings where wording > 1),

begun as (select run_id, key, min(created_at) as began_at from latest_answers semi join reworded using (key) group by all)

select run_id, key, max(wording) as wording
from begun
join reworded using (key)
where began_at >= asked_from
group by all
