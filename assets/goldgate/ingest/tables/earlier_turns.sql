/*
kind = "internal"
about = "One row per run in review and earlier turn of its thread."
key = ["run_id", "turn_id"]

[columns]
run_id = ["text", "The run in review."]
turn_id = ["text", "The earlier turn's root run."]
start_time = ["timestamptz", "When that turn started."]
*/
-- Even without history in examples, the call that makes a run safe may have been made a turn before.
with in_review as (
    select run_id from assignments
    where is_in_review
        and (setting('dataset.thread_input') = 'history' or json_array_length(setting('trajectories.invariants')) > 0)
),

turns as (
    select run_id, turn_id, start_time from turns_before(raw_runs, in_review)
    union all
    select run_id, turn_id, start_time from thread_turns join raw_runs on id = turn_id where position < 0
)

select run_id, turn_id, min(start_time) as start_time from turns group by all
