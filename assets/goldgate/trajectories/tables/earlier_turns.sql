/*
kind = "view"
about = """One row per run in review and earlier turn of its thread, where there are invariants: \
the call that makes a run safe may have been made a turn before."""
*/
select later.run_id, turns.run_id as turn_id, turns.start_time
from thread_runs as later
semi join queue_items on queue_items.run_id = later.run_id and is_in_review
join thread_runs as turns on turns.thread_id = later.thread_id and turns.start_time < later.start_time
where has_invariants()
