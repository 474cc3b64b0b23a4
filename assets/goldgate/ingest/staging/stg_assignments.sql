/*
kind = "internal"
about = "One row per item that has been seen in one of the policy's queues, for this project."
key = ["item_id"]

[columns]
source = ["text", "Where it was read from."]
item_id = ["text", "The item."]
queue_id = ["text", "Its queue."]
queue = ["text", "The queue's name."]
role = ["text", "The queue's role in the policy."]
reviewers = ["integer", "The reviews that the queue needs."]
is_thread = ["boolean", "Whether a whole thread was queued."]
run_id = ["text", "The queued run. Null for a thread."]
thread_id = ["text", "The queued thread, unredacted."]
start_time = ["timestamptz", "When the trace started."]
added_at = ["timestamptz", "When it was queued."]
added_by = ["text", "rule, person or program."]
rule_id = ["text", "The rule that queued it."]
status = ["text", "open, completed, removed, or expired with its trace."]
is_in_review = ["boolean", "False for a known-answer check, and for an item that was removed before anyone completed it."]
completed_by = ["text[]", "Everyone who has ever been seen to complete it, as ids of stg_people."]
completed_at = ["timestamptz", "When it was first completed."]
changed_at = ["timestamptz", "When Goldgate last saw it change."]
*/
with history as (
    select
        id,
        list_sort(list_distinct(flatten(list(coalesce(completed_by, []))))) as completed_by,
        min(coalesce(reviewed_at, observed_at)) filter (status = 'completed') as completed_at
    from stg_assignment_versions
    group by id
),

items as (
    from latest(stg_assignment_versions)
    where coalesce(project_id in (select id from raw_projects), true)
        and (
            status != 'completed'
            or coalesce(greatest(start_time, added_at, reviewed_at) >= setting('start_date')::date, true)
        )
)

select
    items.source,
    items.id as item_id,
    items.queue_id,
    queues.queue,
    queues.role,
    queues.reviewers,
    items.is_thread,
    if(items.is_thread, null, items.run_id) as run_id,
    if(items.is_thread, items.thread_id, null) as thread_id,
    items.start_time,
    items.added_at,
    items.added_by,
    items.rule_id,
    if(items.is_deleted, 'removed', items.status) as status,
    queues.role != 'known_answer' and (not items.is_deleted or len(history.completed_by) > 0) as is_in_review,
    history.completed_by,
    history.completed_at,
    items.observed_at as changed_at
from items
join history using (id)
join stg_queues as queues using (queue_id)
where if(items.is_thread, items.thread_id, items.run_id) is not null
