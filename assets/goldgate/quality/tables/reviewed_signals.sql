/*
kind = "internal"
about = """One row per run in review and signal that a predictor may use. Enough of the reviewed sample must have \
the signal, and its scores are held to the range seen there."""
key = ["run_id", "signal"]

[columns]
run_id = ["text", "The run."]
signal = ["ubigint", "As in run_signals."]
judged_key = ["text", "The rubric key that it answers, if any."]
lowest = ["double", "The signal's lowest score in the sample."]
highest = ["double", "Its highest."]
present = ["integer", "How many scores the run has."]
score = ["double", "Their total."]
passed = ["integer", "Those that pass."]
*/
with signals as materialized (from run_signals semi join review_outcomes using (run_id)),

ranges as (
    select signal, min(score) as lowest, max(score) as highest
    from signals
    semi join (from sampled_verdicts where human_passes is not null) using (run_id)
    group by signal
    having count(distinct run_id) >= 5
    order by count(distinct run_id) desc, signal
    limit 60
)

select
    run_id,
    signal,
    judged_key,
    lowest,
    highest,
    count(*) as present,
    sum(least(greatest(score, lowest), highest)) as score,
    count(*) filter (passes) as passed
from signals
join ranges using (signal)
group by all
order by run_id, signal
