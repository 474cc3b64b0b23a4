/*
kind = "internal"
about = """One row per version of feedback from the app, or of a final. The review rules read only \
this, so their cost does not grow with the judge's output."""
key = ["feedback_id", "observed_at"]

[columns]
feedback_id = ["text", "The feedback."]
observed_at = ["timestamptz", "When Goldgate read this version."]
is_current = ["boolean", "Whether this is the newest version of a row that still exists."]
run_id = ["text", "The run that it is about."]
thread_id = ["text", "The thread that it is about."]
key = ["text", "Its key."]
score = ["double", "Its score."]
value = ["json", "Its label or text, unredacted."]
comment = ["text", "Its comment, unredacted."]
correction = ["json", "Its correction, unredacted."]
user_id = ["text", "One id of its author."]
ls_user_id = ["text", "Another id of its author."]
created_at = ["timestamptz", "When it was written."]
modified_at = ["timestamptz", "When it took this form."]
*/
select
    id as feedback_id,
    observed_at,
    observed_at = max(observed_at) over (partition by id) as is_current,
    * exclude (id, observed_at, modified_at),
    coalesce(modified_at, created_at) as modified_at
from raw_feedback
where is_by_person
qualify not is_deleted
