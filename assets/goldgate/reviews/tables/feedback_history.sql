/*
kind = "public"
about = "One row per version of feedback that has been edited or deleted, as far as Goldgate saw."
key = ["feedback_id", "version"]
preview = "select observed_at, feedback_id, key, change, score from this order by observed_at desc"

[columns]
feedback_id = ["text", "The feedback's id in LangSmith."]
version = ["integer", "1 for the first version seen."]
change = ["text", "created, edited or deleted."]
run_id = ["text", "The run that it is about."]
key = ["text", "Its key."]
score = ["double", "Its score in this version."]
value = ["text", "Its label in this version, redacted."]
comment = ["text", "Its comment in this version, redacted. Only for runs in review."]
modified_at = ["timestamptz", "When LangSmith says it was last edited."]
observed_at = ["timestamptz", "When Goldgate saw this version."]
*/
with versions as (
    select *, (score, value::text, comment, correction::text, modified_at, is_deleted) as content
    from stg_feedback
    semi join revised_feedback using (id)
),

-- Two jobs that read at once can both store the same version.
changes as (
    select * from versions
    qualify content is distinct from lag(content) over (partition by id order by observed_at)
)

select
    id as feedback_id,
    row_number() over (partition by id order by changes.observed_at) as version,
    case when is_deleted then 'deleted' when version = 1 then 'created' else 'edited' end as change,
    changes.run_id,
    key,
    score,
    coalesce(texts.value, short_label(changes.value, key in (select key from label_keys))) as value,
    texts.comment,
    modified_at,
    changes.observed_at
from changes
left join feedback_texts as texts on texts.feedback_id = changes.id and texts.observed_at = changes.observed_at
qualify count(*) over (partition by id) > 1
