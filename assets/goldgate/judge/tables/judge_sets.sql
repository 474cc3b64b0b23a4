/*
kind = "public"
about = "One row per judge's prompt and labelled run in its few-shot or held-out set. A run whose label is withdrawn leaves at once."
key = ["prompt", "run_id"]
compute = "goldgate.judge.reading:set_rows"
uses = ["cases"]
settings = ["redaction", "rubric", "trajectories"]
metrics = "select split, count(*) from this group by split"
preview = "select prompt, split, set_version, count(*) as n_runs from this group by all order by all"

[columns]
prompt = ["text", "The judge's prompt."]
run_id = ["text", "The run."]
split = ["text", "few-shot or held-out."]
set_version = ["text", "A hash of the whole split's content."]
group_id = ["text", "Shared by runs of one thread, or with nearly the same input."]
thread_id = ["text", "The run's thread."]
start_time = ["timestamptz", "When it started."]
input_hash = ["text", "The same for runs with the same inputs and history."]
inputs = ["json", "Its inputs, redacted."]
outputs = ["json", "The outputs that people graded, redacted."]
trajectory = ["json", "Its tool calls, redacted."]
retrieved = ["json", "The texts that the app retrieved, redacted. Null with none."]
steps = ["json", "The outputs of the steps that `judge.variables` names, redacted. Null with none."]
answers = ["json", "People's answer, by rubric key."]
reasons = ["json", "Their reasons, by rubric key, redacted."]

[checks.sets_are_disjoint]
about = "No held-out run shares a group, thread or input with a run that any judge was shown."
advice = "`goldgate judge refresh` parts them."
failing = """
with shown as (select run_hash, thread_hash, input_hash from raw_judge_placements where split = 'few-shot')
select run_id from this
where split = 'held-out'
    and (
        sha256(run_id) in (select run_hash from shown)
        or sha256(thread_id) in (select thread_hash from shown)
        or input_hash in (select input_hash from shown)
        or (prompt, group_id) in (select (prompt, group_id) from this where split = 'few-shot')
    )
"""
*/
with members as (
    select prompt, unnest(from_json(members, '[{"run_id": "text", "split": "text", "group_id": "text"}]'), recursive := true)
    from judge_choices
)

select members.prompt, members.split, members.group_id, judge_labels.*
from members
join judge_labels using (run_id)
order by prompt, run_id
