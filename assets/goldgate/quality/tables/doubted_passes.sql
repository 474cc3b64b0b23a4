/*
kind = "internal"
about = """One row per recent passing run among the fifth that the predictors doubt most. It says whom to ask \
about, and is never a vote."""
key = ["run_id"]
compute = "goldgate.quality.doubts:doubted_passes"
uses = ["sampled_verdicts", "reviewed_signals"]

[columns]
run_id = ["text", "The run."]
doubt = ["double", "The predicted number of keys that a reviewer would fail."]
*/
-- Runs that already have a second review stay in the ranking, or each day would doubt a fifth of what is left.
select run_id
from review_outcomes
join runs using (run_id)
where is_passing and start_time >= current_date - setting('routing.lookback_days')::integer
order by run_id
