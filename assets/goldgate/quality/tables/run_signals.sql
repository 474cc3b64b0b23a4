/*
kind = "view"
about = """One row per judge's score on a run, and per run and key of its users' mean score. A signal is one \
judge's key, or one of the users'."""
*/
with others as not materialized (
    select run_id, role, hash(role, key, judge_version) as signal, key, score
    from feedback
    where abs(score) < 1e100 and not is_error
)

select
    run_id,
    hash(key, judge_version) as signal,
    key as judged_key,
    coalesce(score, passes::integer, 0) as score,
    passes
from judge_scores
where problem is null
union all
-- A predictor adds up a run's rows. Few runs are scored twice, and merging them would cost more than all the rest.
select run_id, signal, null, score, null
from others
where role = 'judge' and key not in (select judge_key from rubric)
union all
select run_id, signal, null, avg(score), null from others where role = 'user' group by run_id, signal
