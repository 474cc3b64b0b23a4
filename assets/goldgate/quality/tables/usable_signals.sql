/*
kind = "view"
about = """run_signals as a predictor may use them. Scores are held to the range seen on reviewed sampled \
runs, and `signal` is null for one that too few of those have."""
*/
with signals as not materialized (from run_signals),

ranges as (
    select signal, min(score) as lowest, max(score) as highest
    from signals
    semi join (from sampled_verdicts where human_passes is not null) using (run_id)
    group by signal
    having count(*) >= 5
    order by count(*) desc, signal
    limit 60
)

select run_id, ranges.signal, judged_key, least(greatest(score, lowest), highest) as score, passes
from signals
left join ranges using (signal)
where ranges.signal is not null or judged_key is not null
