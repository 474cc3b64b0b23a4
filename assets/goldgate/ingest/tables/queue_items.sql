/*
kind = "internal"
about = "One row per item that has been seen in one of the policy's queues, for this project."
key = ["item_id"]

[columns]
item_id = ["text", "The item."]
queue_id = ["text", "Its queue."]
queue = ["text", "The queue's name."]
role = ["text", "The queue's role in the policy."]
reviewers = ["integer", "The reviews that the queue needs."]
item_type = ["text", "RUN or THREAD."]
run_id = ["text", "The queued run. Null for a thread."]
thread_id = ["text", "The queued thread, unredacted."]
start_time = ["timestamptz", "When the trace started."]
added_at = ["timestamptz", "When it was queued."]
status = ["text", "open, archived, removed, or expired with its trace."]
is_in_review = ["boolean", "False for an item that was removed before anyone completed it."]
completed_by = ["text[]", "Ids of everyone who has ever been seen to complete it."]
completed_at = ["timestamptz", "When it was first completed."]
source_type = ["text", "How it was queued: RULE, UI, API and so on."]
source_rule_id = ["text", "The rule that queued it."]
changed_at = ["timestamptz", "When Goldgate last saw it change."]
*/
with history as (
    select
        id,
        list_sort(list_distinct(flatten(list(coalesce(completed_by, []))))) as completed_by,
        min(coalesce(last_reviewed_time, observed_at)) filter (status = 'archived') as completed_at
    from raw_queue_items
    group by id
),

items as (
    select
        * replace (coalesce(item_type, if(run_id is null, 'THREAD', 'RUN')) as item_type)
    from latest(raw_queue_items)
    where coalesce(project_id in (select id from raw_projects), true)
        and (
            status != 'archived'
            or coalesce(greatest(start_time, added_at, last_reviewed_time) >= setting('start_date')::date, true)
        )
)

select
    items.id as item_id,
    items.queue_id,
    queues.queue,
    queues.role,
    queues.reviewers,
    items.item_type,
    if(items.item_type = 'RUN', items.run_id, null) as run_id,
    if(items.item_type = 'THREAD', items.thread_id, null) as thread_id,
    items.start_time,
    items.added_at,
    if(items.is_deleted, 'removed', items.status) as status,
    not items.is_deleted or len(history.completed_by) > 0 as is_in_review,
    history.completed_by,
    history.completed_at,
    items.source_type,
    items.source_rule_id,
    items.observed_at as changed_at
from items
join history using (id)
join policy_queues as queues using (queue_id)
where if(items.item_type = 'RUN', items.run_id, items.thread_id) is not null
