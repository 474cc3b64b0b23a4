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
with sources as (
    select prompt, ordinal, guideline, run_ids, unnest(run_ids) as run_id, unnest(answers_hashes) as answers_then
    from live(raw_judge_guidelines)
    where prompt in (select prompt from judge_keys)
)

select prompt, row_number() over (partition by prompt order by min(ordinal), guideline) as position, guideline, run_ids
from sources
left join judge_labels using (run_id)
group by prompt, guideline, run_ids
having bool_and(labels is not null and answers_hash(labels) = answers_then)
order by all
