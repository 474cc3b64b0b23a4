/*
kind = "public"
about = "One row per example that the gate lets through, redacted."
key = ["source_run_id"]
compute = "goldgate.datasets.examples:with_content"
uses = ["reviewed_paths", "raw_kept_examples", "curated_cases"]
settings = ["dataset.splits", "dataset.holdout_share", "redaction"]
metrics = "select split, count(*) from this, unnest(splits) as each(split) group by split"
preview = "select source_run_id, state, splits, is_corrected, decided_at from this order by decided_at desc"

[columns]
source_run_id = ["text", "The reviewed run that it comes from. For an adopted example, its id in its own dataset."]
splits = ["text[]", "The splits that it is in."]
inputs = ["json", "What the app is given."]
reference_outputs = ["json", "The lead's corrected output or assertions, or else the model's own."]
rejected_outputs = ["json", "What the model said, where a lead corrected it and it holds no personal data."]
trajectory = ["json", "The reference path, recorded tool responses, match mode and risk. Null for an app without tools."]
thread_id = ["text", "The run's thread, if it has one."]
category = ["text", "The run's category."]
agent_version = ["text", "The version of the app that made the run."]
state = ["text", "agreed or adjudicated; for an adopted example, curated or synthetic."]
reviewers = ["text[]", "Whose reviews count."]
approver = ["text", "The lead who decided it, or who vouched for an adopted one. Null where the reviewers' agreement did."]
is_corrected = ["boolean", "Whether a lead corrected the reference."]
start_time = ["timestamptz", "When the run started."]
decided_at = ["timestamptz", "When the last counted review or lead's final came in."]

[checks.kept_examples_are_stored]
about = "LangSmith stores every example that is kept as it was published."
advice = "The lake still has these, and offers a refused one again each day. `goldgate forget {culprit}` lets it go."
failing = "select run_id from kept_examples where refusal is not null"
blocking = false
*/
-- An example that takes the place of another with its input takes that one's side too.
with placed as (
    select source_run_id as run_id, 'holdout' in splits as is_holdout, observed_at from raw_publications
    union all
    select id, is_holdout, '-infinity' from raw_inherited_examples
),

sides as (
    select run_id, arg_min(is_holdout, observed_at) as is_holdout, min(observed_at) as since from placed group by run_id
),

input_sides as (
    select input_hash, arg_min(is_holdout, (since, is_holdout)) as is_holdout
    from sides
    join (select run_id, input_hash from cases union all select id, input_hash from curated_cases) using (run_id)
    group by input_hash
),

kept_sides as (select example_hash, bool_or('holdout' in splits) as is_holdout from kept_examples group by all),

reviewed as (
    select
        'reviewed' as origin,
        run_id as source_run_id,
        states.thread_id,
        states.category,
        cases.metadata ->> ('/' || setting('version_field')) as agent_version,
        states.state,
        states.reviewers,
        states.approver,
        states.is_corrected,
        states.start_time,
        states.decided_at,
        cases.input_hash,
        cases.example_hash,
        cases.is_output_clean,
        coalesce(sides.is_holdout, input_sides.is_holdout, kept_sides.is_holdout) as was_holdout,
        cases.tags,
        cases.metadata,
        run_id in (select run_id from calibration_sample) as is_calibration
    from review_states as states
    join cases using (run_id)
    left join sides using (run_id)
    left join input_sides using (input_hash)
    left join kept_sides using (example_hash)
    where hold_reason is null
),

-- A lead's later correction of the same input takes a kept example's place.
kept as (
    select 'kept' as origin, run_id as source_run_id, * exclude (run_id)
    from kept_examples
    where not is_removed
        and refusal is null
        and (is_corrected or example_hash not in (select example_hash from reviewed where is_corrected))
        and run_id not in (select source_run_id from reviewed union all select source_example_id from curated_examples)
),

curated as (
    select
        'curated' as origin,
        source_example_id as source_run_id,
        ['curated'] as splits,
        category,
        curated_examples.origin as state,
        []::text[] as reviewers,
        vouched_by as approver,
        false as is_corrected,
        read_at as decided_at
    from curated_examples
    join curated_cases on id = source_example_id
    where hold_reason is null
)

from reviewed
union all by name
from kept
union all by name
from curated
order by source_run_id
