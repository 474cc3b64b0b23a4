/*
kind = "internal"
about = """One row per queue item, and per run or thread that people reviewed inline or in a file. \
A run of the second kind is given an item here, so that the review rules need no other way in."""
key = ["item_id"]

[columns]
source = ["text", "Where it was read from."]
item_id = ["text", "The item."]
queue_id = ["text", "Its queue, or `inline`."]
queue = ["text", "The queue's name."]
role = ["text", "The queue's role in the policy, or `inline`."]
reviewers = ["integer", "The reviews that the queue needs."]
is_thread = ["boolean", "Whether it is a whole thread."]
run_id = ["text", "The run. Null for a thread."]
thread_id = ["text", "The thread, unredacted."]
start_time = ["timestamptz", "When the trace started."]
added_at = ["timestamptz", "When it was queued, or first reviewed inline."]
added_by = ["text", "rule, person or program."]
rule_id = ["text", "The rule that queued it."]
status = ["text", "As in stg_assignments."]
is_in_review = ["boolean", "False for an item that was removed before anyone completed it."]
completed_by = ["text[]", "Everyone who has completed it, as ids of stg_people, in no order."]
completed_at = ["timestamptz", "When it was first completed."]
changed_at = ["timestamptz", "When Goldgate last saw it change."]
*/
with queued as (select coalesce(thread_id, run_id) as subject from stg_assignments where is_in_review),

by_reviewers as (from stg_feedback where is_by_person and author_kind = 'reviewer' and not is_final and source != 'file'),

said as (
    select source, run_id, thread_id, run_start_time as start_time, created_at, observed_at
    from newest(by_reviewers, revised_by_people)
    where not is_deleted and (key in json_keys(setting('rubric')) or key = 'note' or comment is not null)
    union all
    select source, run_id, null, start_time, corrected_at, corrected_at
    from stg_score_corrections
    where key in json_keys(setting('rubric')) or list_contains(setting('rubric') ->> '$.*.judge.key', key)
),

inline as (
    select
        min(source) as source,
        'inline:' || md5(coalesce(run_id, thread_id)) as item_id,
        'inline' as queue_id,
        'inline' as role,
        1 as reviewers,
        max(run_id) is null as is_thread,
        max(run_id) as run_id,
        if(max(run_id) is null, max(thread_id), null) as thread_id,
        min(start_time) as start_time,
        min(created_at) as added_at,
        'person' as added_by,
        'completed' as status,
        true as is_in_review,
        []::text[] as completed_by,
        max(observed_at) as changed_at
    from said
    anti join queued on subject = coalesce(run_id, thread_id)
    where coalesce(run_id, thread_id) is not null
    group by item_id
),

rated as (
    select
        file as queue,
        run_id,
        min(created_at) as added_at,
        list(if((score is not null or value is not null) and not is_final_key(key), 'file:' || rater, null)) as completers,
        max(observed_at) as changed_at
    from newest(raw_ratings, revised_by_people)
    where kind = 'reviewer' and not is_deleted
    group by file, run_id
),

-- These have no time of completion, so statistics follow a file's edits.
in_files as (
    select
        * exclude (completers),
        list_distinct(completers) as completed_by,
        queue_id || ':' || run_id as item_id,
        false as is_thread,
        'person' as added_by,
        'completed' as status,
        true as is_in_review
    from rated
    join stg_files using (queue)
)

from stg_assignments union all by name from inline union all by name from in_files
