/*
kind = "view"
about = "One row per run and signal: one judge's score on one key, or users' mean score under one key."
*/
select
    run_id,
    hash(key, judge_version) as signal,
    key as judged_key,
    coalesce(score, passes::integer, 0) as score,
    passes
from judge_scores
where problem is null
union all
select run_id, hash(role, key, judge_version) as signal, null, avg(score), null
from feedback
where (role = 'user' or (role = 'judge' and key not in (select judge_key from rubric)))
    and abs(score) < 1e100
    and not is_error
group by run_id, signal
