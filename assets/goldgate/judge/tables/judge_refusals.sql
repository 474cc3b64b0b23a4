/*
kind = "public"
about = "One row per run that is left out of a judge's dataset. It still serves in trials, and is offered again weekly."
key = ["prompt", "run_id"]

[columns]
prompt = ["text", "The judge's prompt."]
run_id = ["text", "The run."]
reason = ["text", "Why."]

[checks.sets_are_published]
about = "LangSmith would not store these runs, so the judge's dataset lacks them. judge_refusals says why."
failing = "select run_id from this"
blocking = false
*/
from live(raw_judge_refusals)
