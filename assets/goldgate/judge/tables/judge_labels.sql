/*
kind = "internal"
about = "One row per run that may teach or test the judge: settled, clean, and labelled on a reliable key."
key = ["run_id"]

[columns]
run_id = ["text", "The run."]
thread_id = ["text", "Its thread, redacted."]
start_time = ["timestamptz", "When it started."]
input_hash = ["text", "Its identity, keyed so that no input can be guessed from it."]
is_calibration = ["boolean", "Whether it is in the calibration sample."]
is_adjudicated = ["boolean", "Whether a lead settled it."]
is_passing = ["boolean", "Whether it passes on every key."]
labels = ["json", "For each key: people's answer, their reason, and the live judge's answer as written."]
*/
with clean as (
    select run_id, left(keyed_hash(input_hash), 12) as input_hash
    from cases
    where is_output_clean and has_output and n_bytes < 20e6
),

settled as (
    select verdicts.*, rubric.judge_key, state, is_passing, input_hash
    from verdicts
    join clean using (run_id)
    join review_outcomes using (run_id)
    join rubric using (key)
    anti join unreliable_verdicts using (run_id, key)
    where state in ('agreed', 'adjudicated') and coalesce(score::text, label) is not null
        and run_id not in (select run_id from kept_examples where is_removed)
),

-- A lead's comment is preferred. An overruled reviewer's is left out, as it argues for the wrong answer.
reasons as (
    select
        settled.run_id,
        settled.key,
        arg_max(said.comment, (said.role = 'adjudicator', said.modified_at, said.feedback_id)) as reason
    from settled
    join feedback as said on said.run_id = settled.run_id and rubric_key(said.key) = settled.key
    where non_blank(said.comment) is not null
        and said.role in ('adjudicator', 'reviewer')
        and (said.score = settled.score or said.value = settled.label or not (has_final or label is not null))
    group by all
),

-- A note on the whole run is its author's reason wherever their own answer was upheld.
noted as (
    select settled.run_id, settled.key, arg_max(note, (written_at, feedback_id)) as note
    from settled
    join answers using (run_id, key)
    join notes on notes.run_id = settled.run_id and notes.author = answers.reviewer and notes.key is null
    where answers.passes = settled.passes and settled.passes = settled.is_passing
    group by all
),

judged as (
    select run_id, key as judge_key, arg_max({'score': score, 'value': value}, (modified_at, feedback_id)) as judged
    from feedback
    semi join settled using (run_id)
    where role = 'judge' and not is_error
    group by all
)

select
    run_id,
    thread_id,
    start_time,
    input_hash,
    run_id in (select run_id from calibration_sample) as is_calibration,
    state = 'adjudicated' as is_adjudicated,
    is_passing,
    to_json(list({'key': key, 'score': score, 'label': label, 'reason': coalesce(reason, note), 'judged': judged} order by key))
        as labels
from settled
join runs using (run_id)
left join reasons using (run_id, key)
left join noted using (run_id, key)
left join judged using (run_id, judge_key)
group by all
