/*
kind = "public"
about = "One row per time that Goldgate added a run or thread to a queue, with its reasons."
key = ["queue", "run_id", "occasion"]
preview = "select queued_at, queue, reasons, count(*) as n_runs from this group by all order by queued_at desc"

[columns]
queue = ["text", "The queue."]
run_id = ["text", "The run. For a thread, the turn that brought it."]
occasion = ["text", "Empty, except when a run was deliberately sent again."]
is_thread = ["boolean", "Whether its whole thread was queued."]
reasons = ["text[]", "Why, most urgent first."]
queued_at = ["timestamptz", "When."]
*/
select
    queue,
    run_id,
    occasion,
    bool_or(thread_id is not null) as is_thread,
    arg_max(reasons, observed_at) as reasons,
    max(observed_at) as queued_at
from live(raw_queueings)
-- A crash may have lost the `added` record, so an item that is in the queue counts too.
where status = 'added'
    or (queue_id, coalesce(thread_id, run_id)) in (select (queue_id, coalesce(thread_id, run_id)) from stg_assignments)
group by all
