/*
kind = "public"
about = "One row per live feedback row, with the role of whoever wrote it. Roles never mix."
key = ["feedback_id"]
preview = "select created_at, feedback_id, key, role, score, ignored_reason from this order by created_at desc"

[columns]
feedback_id = ["text", "The feedback's id in LangSmith."]
run_id = ["text", "The run that it is about. For a thread in review, the turn at which it is frozen. For a judge's score on a child run, the trace."]
thread_id = ["text", "The thread that it is about, for thread feedback."]
key = ["text", "Its key."]
score = ["double", "Its score as written. True is 1 and false is 0."]
value = ["text", "Its label, redacted. Free text is given only for runs in review."]
comment = ["text", "Its comment, redacted. Only for runs in review, whose trace shows what to redact."]
correction = ["json", "Its correction, redacted. Only for runs in review."]
role = ["text", "reviewer, adjudicator, judge, user, pipeline or ignored."]
ignored_reason = ["text", "not_set_by_a_lead, before_rereview, known_answer_check, not_about_a_run or unknown_source."]
author = ["text", "The reviewer's or lead's email."]
source_type = ["text", "LangSmith's source: app, api, model or auto_eval."]
judge_version = ["text", "The version that the judge gave in the row's metadata."]
is_error = ["boolean", "Whether the evaluator failed. Its score is then no score."]
is_out_of_scale = ["boolean", "Whether a person's answer does not fit the rubric, and so is no answer."]
created_at = ["timestamptz", "When it was written."]
modified_at = ["timestamptz", "When it was last edited."]

[checks.answers_fit_the_scale]
about = "Every answer is on its rubric key's scale."
advice = """They do not count until they, or the rubric, are mended. `goldgate sql "select author, key, score, \
value, run_id from feedback where is_out_of_scale"` lists them."""
failing = "select feedback_id from this where is_out_of_scale"
blocking = false
*/
with judged as not materialized (
    select
        feedback_id,
        said.run_id,
        said.is_final,
        finals.set_by,
        finals.is_by_lead,
        said.is_answer and said.key in (select key from rubric) and said.score is null and said.label is null
            as is_out_of_scale
    from review_feedback as said
    left join finals using (feedback_id)
    where said.is_current
),

-- The review rules have nothing to add to most of what people write.
notable as materialized (
    select * exclude (is_final)
    from judged
    where is_final or is_out_of_scale or run_id in (select run_id from review_items where is_thread)
),

roles as (
    select
        stored.*,
        if(
            author_kind = 'judge' and stored.trace_id != stored.run_id and stored.run_id not in (select run_id from review_items),
            stored.trace_id,
            coalesce(notable.run_id, stored.run_id, frozen.run_id)
        ) as reviewed_run_id,
        coalesce(notable.set_by, if(is_by_person, people.person, null)) as author,
        notable.is_out_of_scale,
        case
            when stored.run_id is null and stored.thread_id is null then 'not_about_a_run'
            when coalesce(stored.modified_at, stored.created_at) <= rereview.requested_at and is_by_person
                then 'before_rereview'
            when checks.id is not null then 'known_answer_check'
            when is_final then if(is_by_lead, null, 'not_set_by_a_lead')
            when author_kind = 'unknown' then 'unknown_source'
        end as ignored_reason
    from newest(stg_feedback, revised_feedback) as stored
    left join stg_check_answers as checks using (id, observed_at)
    left join notable on notable.feedback_id = stored.id
    left join stg_people as people on people.id = author_id
    left join (from thread_turns where position = 0) as frozen using (thread_id)
    left join latest(raw_rereviews) as rereview on rereview.id = coalesce(stored.run_id, frozen.run_id)
    where not stored.is_deleted
)

select
    id as feedback_id,
    reviewed_run_id as run_id,
    redact_thread(thread_id) as thread_id,
    key,
    score,
    coalesce(texts.value, short_label(roles.value, key in (select key from label_keys))) as value,
    texts.comment,
    texts.correction,
    case when ignored_reason is not null then 'ignored' when is_final then 'adjudicator' else author_kind end as role,
    ignored_reason,
    author,
    channel as source_type,
    judge_version,
    is_error,
    coalesce(is_out_of_scale, false) as is_out_of_scale,
    created_at,
    modified_at
from roles
left join feedback_texts as texts on texts.feedback_id = roles.id and texts.observed_at = roles.observed_at
