/*
kind = "view"
about = "One row per version of any feedback, whoever wrote it, unredacted."

[columns]
source = ["text", "Where it was read from."]
id = ["text", "The feedback."]
observed_at = ["timestamptz", "When Goldgate read this version."]
is_deleted = ["boolean", "Whether this version is its deletion."]
is_by_person = ["boolean", "Whether it can be a review or a final. Filtering on it skips the files of all other rows."]
run_id = ["text", "The run that it is about."]
trace_id = ["text", "That run's trace."]
run_start_time = ["timestamptz", "When that run started."]
thread_id = ["text", "The thread that it is about."]
key = ["text", "Its key, as written."]
is_final = ["boolean", "Whether it is meant to settle a key."]
score = ["double", "Its score."]
value = ["json", "Its label or text."]
comment = ["text", "Its comment."]
correction = ["json", "Its correction."]
author_id = ["text", "Its author, as an id of stg_people."]
author_kind = ["text", "reviewer, judge, user, pipeline for Goldgate's own marks, or unknown."]
channel = ["text", "The source's own word for how it was written. It is shown, and no rule reads it."]
judge_version = ["text", "The judge that wrote it."]
is_error = ["boolean", "Whether that judge failed."]
created_at = ["timestamptz", "When it was written."]
modified_at = ["timestamptz", "When it was last edited."]
*/
select
    'langsmith' as source,
    id,
    observed_at,
    is_deleted,
    is_by_person,
    run_id,
    trace_id,
    run_start_time,
    thread_id,
    key,
    is_final_key(key) as is_final,
    score,
    value,
    comment,
    correction,
    coalesce(ls_user_id, user_id) as author_id,
    author_kind(source_type, author_id, key) as author_kind,
    source_type as channel,
    judge_version,
    coalesce(error not in ('false', ''), false) as is_error,
    created_at,
    modified_at
from raw_feedback
union all by name
select
    'file' as source,
    id,
    observed_at,
    is_deleted,
    kind = 'reviewer' as is_by_person,
    run_id,
    run_id as trace_id,
    key,
    is_final_key(key) as is_final,
    score,
    value,
    note as comment,
    if(kind = 'reviewer', 'file:' || rater, null) as author_id,
    kind as author_kind,
    'file' as channel,
    if(kind = 'judge', rater, null) as judge_version,
    false as is_error,
    created_at,
    if(is_edited, observed_at, created_at) as modified_at
from raw_ratings
