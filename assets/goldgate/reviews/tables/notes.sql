/*
kind = "public"
about = "One row per reason that a person wrote on a run in review: a note, or a comment on an answer or a final."
key = ["feedback_id"]
preview = "select written_at, run_id, key, role from this order by written_at desc"

[columns]
feedback_id = ["text", "The feedback."]
run_id = ["text", "The run."]
key = ["text", "The rubric key that it is about. Null for a note on the whole run."]
author = ["text", "The reviewer's or lead's email."]
role = ["text", "reviewer or adjudicator."]
note = ["text", "What they wrote, redacted."]
written_at = ["timestamptz", "When it was last edited."]
*/
select
    feedback_id,
    run_id,
    rubric.key,
    author,
    role,
    coalesce(non_blank(comment), if(feedback.key in (from note_keys), non_blank(value), null)) as note,
    coalesce(modified_at, created_at) as written_at
from feedback
left join rubric on rubric.key = rubric_key(feedback.key)
where role in ('reviewer', 'adjudicator') and note is not null and (rubric.key is not null or feedback.key in (from note_keys))
