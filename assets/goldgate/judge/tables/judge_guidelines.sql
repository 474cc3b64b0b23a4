/*
kind = "public"
about = """One row per guideline that a model distilled from people's reasons. It leaves when a run behind \
it is withdrawn, relabelled or forgotten."""
key = ["prompt", "position"]
preview = "select prompt, position, len(run_ids) as n_runs from this order by all"

[columns]
prompt = ["text", "The judge's prompt."]
position = ["integer", "Its place in the list."]
guideline = ["text", "Its wording, which may serve in the reviewers' instructions too."]
run_ids = ["text[]", "The runs behind it."]
*/
with lists as (
    select id as prompt, from_json(guidelines, '[{"text": "text", "runs": [{"run_id": "text", "answers_hash": "text"}]}]') as list
    from live(raw_judge_guidelines)
    where id in (select prompt from judge_keys)
),

guidelines as (select prompt, generate_subscripts(list, 1) as position, unnest(list) as item from lists),

sources as (select prompt, position, item.text as guideline, unnest(item.runs) as run from guidelines)

select prompt, position, guideline, list(run.run_id order by run.run_id) as run_ids
from sources
left join judge_labels on judge_labels.run_id = run.run_id and answers_hash(labels) = run.answers_hash
group by prompt, position, guideline
having count(judge_labels.run_id) = count(*)
order by prompt, position
