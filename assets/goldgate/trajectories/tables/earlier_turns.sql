/*
kind = "view"
about = """One row per run in review and earlier turn of its thread, where there are invariants: \
the call that makes a run safe may have been made a turn before."""
*/
with numbered as (from thread_runs where has_invariants()),

in_review as (select run_id from queue_items where is_in_review)

select run_id, turn_id, start_time from turns_before(numbered, in_review)
