/*
kind = "public"
about = "One row per run that is left out of a judge's dataset. It still serves in trials, and is offered again weekly."
key = ["prompt", "run_id"]
preview = "select prompt, run_id from this order by all"

[columns]
prompt = ["text", "The judge's prompt."]
run_id = ["text", "The run."]
reason = ["text", "Why."]

[checks.sets_are_published]
about = "Every run in a judge's sets is in its dataset in LangSmith."
advice = '`goldgate sql "from judge_refusals"` says why LangSmith refused them. They are offered again weekly.'
failing = "select run_id from this"
blocking = false
*/
from live(raw_judge_refusals)
