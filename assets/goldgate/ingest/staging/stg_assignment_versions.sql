/*
kind = "view"
about = "One row per version of every queue item in the lake, whether or not the policy still follows its queue."

[columns]
source = ["text", "Where it was read from."]
id = ["text", "The item."]
observed_at = ["timestamptz", "When Goldgate read this version."]
is_deleted = ["boolean", "Whether this version is its removal."]
queue_id = ["text", "Its queue."]
project_id = ["text", "The project of its trace, as a queue may serve several."]
is_thread = ["boolean", "Whether a whole thread was queued."]
run_id = ["text", "The queued run."]
thread_id = ["text", "The queued thread, or the run's. Unredacted."]
start_time = ["timestamptz", "When the trace started."]
added_at = ["timestamptz", "When it was queued."]
added_by = ["text", "rule, person or program."]
rule_id = ["text", "The rule that queued it."]
status = ["text", "open, completed, or expired with its trace."]
reviewed_at = ["timestamptz", "When it was last reviewed."]
completed_by = ["text[]", "Who has finished it, as ids of stg_people."]
reserved_by = ["text[]", "Who holds it now, likewise."]
*/
select
    'langsmith' as source,
    id,
    observed_at,
    is_deleted,
    queue_id,
    project_id,
    coalesce(item_type != 'RUN', run_id is null) as is_thread,
    run_id,
    thread_id,
    start_time,
    added_at,
    case
        when source_type = 'RULE' then 'rule'
        when source_type in ('UI', 'BULK_ADD', 'FLAG_ISSUE') then 'person'
        else 'program'
    end as added_by,
    source_rule_id as rule_id,
    if(status = 'archived', 'completed', status) as status,
    last_reviewed_time as reviewed_at,
    completed_by,
    reserved_by
from raw_queue_items
