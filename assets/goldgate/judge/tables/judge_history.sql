/*
kind = "public"
about = "One row per trial and rubric key: a candidate's commit, with its sets, experiments, figures and fate."
key = ["trial_id", "key"]
preview = """
select tried_at, prompt, key, verdict, gain, p_value, n_runs, promoted_at
from this order by tried_at desc, key
"""

[columns]
trial_id = ["text", "The trial."]
key = ["text", "The rubric key that the figures are for. The verdict covers all keys."]
tried_at = ["timestamptz", "When the verdict was reached."]
prompt = ["text", "The judge's prompt."]
model = ["text", "The model that played both judges."]
candidate_commit = ["text", "The candidate's commit. Null if it was not committed."]
production_commit = ["text", "The commit that it was compared with."]
few_shot_version = ["text", "The version of the examples in the candidate."]
teaching = ["text", "What the candidate adds to the prompt: examples, guidelines or both."]
held_out_version = ["text", "The version of the set that both graded."]
candidate_experiment = ["text", "The name of the candidate's experiment in LangSmith."]
production_experiment = ["text", "The name of production's."]
trial_number = ["integer", "The trial's place among those on its held-out set."]
verdict = ["text", "promote, keep or not enough labels."]
reason = ["text", "Why."]
labels_needed = ["integer", "With too few labels, about how many more held-out runs would do."]
gain = ["double", "The candidate's closeness to people minus production's, over all keys."]
p_value = ["double", "The chance of such a gain from a judge that is no better."]
p_limit = ["double", "The p-value that this trial had to reach."]
n_runs = ["integer", "Held-out runs labelled on the key."]
production_closeness = ["double", "One minus the mean error as a share of the scale. For pass/fail, accuracy."]
candidate_closeness = ["double", "The same for the candidate."]
production_tpr = ["double", "The share of passing runs that production passed."]
candidate_tpr = ["double", "The same for the candidate."]
production_tnr = ["double", "The share of failing runs that production failed."]
candidate_tnr = ["double", "The same for the candidate."]
production_unreadable = ["integer", "Production's replies with no valid answer. They count as wrong."]
candidate_unreadable = ["integer", "The same for the candidate."]
promoted_at = ["timestamptz", "When the candidate went live after this trial."]
replaced_at = ["timestamptz", "When it was then rolled back or superseded."]
*/
with trials as (
    select
        *,
        unnest(decision -> '$.production[*]') as production,
        unnest(decision -> '$.candidate[*]') as candidate
    from live(raw_judge_trials)
)

select
    id as trial_id,
    candidate ->> 'key' as key,
    trials.* replace (coalesce(teaching, 'examples') as teaching),
    decision ->> 'verdict' as verdict,
    decision ->> 'reason' as reason,
    decision ->> 'labels_needed' as labels_needed,
    decision ->> 'gain' as gain,
    decision ->> 'p_value' as p_value,
    decision ->> 'level' as p_limit,
    candidate ->> 'n_runs' as n_runs,
    production ->> 'closeness' as production_closeness,
    candidate ->> 'closeness' as candidate_closeness,
    production ->> 'tpr' as production_tpr,
    candidate ->> 'tpr' as candidate_tpr,
    production ->> 'tnr' as production_tnr,
    candidate ->> 'tnr' as candidate_tnr,
    production ->> 'n_unreadable' as production_unreadable,
    candidate ->> 'n_unreadable' as candidate_unreadable,
    versions.live_from as promoted_at,
    versions.live_until as replaced_at
from trials
asof left join judge_prompt_versions as versions
    on versions.prompt = trials.prompt
    and versions.judge_version = trials.candidate_commit
    and trials.tried_at <= versions.live_from
