/*
kind = "public"
about = "One row per run, key and reviewer who completed the item or answered inline: one person's one vote."
key = ["run_id", "key", "reviewer"]
preview = "select answered_at, run_id, key, score, passes, is_counted from this order by answered_at desc"

[columns]
run_id = ["text", "The run."]
key = ["text", "The rubric key."]
reviewer = ["text", "The reviewer's email."]
is_counted = ["boolean", "Whether their review counts. Statistics use only these."]
is_inline = ["boolean", "Whether they gave it outside any queue."]
score = ["double", "Their latest score, which verdicts use. Null on a categorical key."]
label = ["text", "Their latest category. Several are joined by ` + `."]
passes = ["boolean", "Whether that answer passes."]
answered_at = ["timestamptz", "When they gave it."]
original_score = ["double", "Their score when the item was completed, which statistics use."]
original_label = ["text", "Their category when the item was completed."]
original_passes = ["boolean", "Whether that answer passes."]
completed_at = ["timestamptz", "When the item was completed. Null while it is open, and with no item."]
*/
with questions as not materialized (from queue_reviews join queue_keys using (queue_id)),

asked as (
    select
        run_id,
        person,
        key,
        bool_or(is_counted) as is_counted,
        bool_or(queue_id = 'inline') as is_inline,
        min(completed_at) as completed_at
    from questions
    group by all
),

completed as (
    select run_id, person, key, min(completed_at) as completed_at from questions where completed_at is not null group by all
),

-- Answers changed after a discussion would flatter agreement. Take the last one before the item was
-- completed or, where Goldgate only came later, the first that it saw.
originals as (
    select run_id, person, key, score, label, passes
    from review_feedback as said
    join completed using (run_id, person, key)
    where not is_final and (score is not null or label is not null)
    qualify row_number() over (
        partition by run_id, person, key
        order by if(modified_at <= completed_at, recency(said), null) desc nulls last, recency(said), observed_at
    ) = 1
)

select
    run_id,
    key,
    person as reviewer,
    asked.is_counted,
    asked.is_inline,
    latest.score,
    latest.label,
    latest.passes,
    latest.answered_at,
    coalesce(originals.score, latest.score) as original_score,
    coalesce(originals.label, latest.label) as original_label,
    coalesce(originals.passes, latest.passes) as original_passes,
    asked.completed_at
from asked
join latest_answers as latest using (run_id, person, key)
left join originals using (run_id, person, key)
where latest.is_valid
