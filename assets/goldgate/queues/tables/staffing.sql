/*
kind = "public"
about = "One row per figure of the staffing estimate, from the last four whole weeks, floods aside."
key = ["section", "figure"]
compute = "goldgate.queues.staffing:estimate"
uses = [
    "item_stays", "queue_health", "queue_backlog", "lead_backlog", "runs", "feedback", "paces",
    "queue_status", "review_states", "verdicts", "proposals",
]
settings = ["staffing", "queues"]
metrics = "select figure, value from this where section = 'result'"
preview = "select section, figure, value, unit from this order by section <> 'result'"

[columns]
section = ["text", "input, result, lever or cost."]
figure = ["text", "What it is."]
value = ["double", "The figure. Null for a backlog that never clears, or has no pace to go by."]
unit = ["text", "Its unit."]
basis = ["text", "An input is measured, or assumed from the policy. The rest are computed."]
*/
select
    greatest(setting('start_date')::date, current_date - 28) as first_day,
    greatest(current_date, first_day + 1) as end_day
