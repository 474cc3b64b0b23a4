/*
kind = "internal"
about = "One row per version of a reviewer's feedback or of a final, read against the rubric."
key = ["feedback_id", "observed_at"]

[columns]
feedback_id = ["text", "The feedback."]
observed_at = ["timestamptz", "When Goldgate read this version."]
is_current = ["boolean", "Whether this is the newest version of a row that still exists."]
run_id = ["text", "The reviewed run. For a thread, the turn at which it is frozen."]
person = ["text", "Its author. Only a final can have none."]
key = ["text", "The key that it answers or settles."]
is_final = ["boolean", "Whether it is meant to settle that key."]
is_answer = ["boolean", "Whether it holds a score or a value, and not just a comment."]
given_score = ["double", "Its score as a question's conditions see it."]
score = ["double", "Its score, if that fits the key's scale."]
label = ["text", "Its categories, if they fit the key's scale, joined by ` + `."]
passes = ["boolean", "Whether that answer passes."]
value = ["json", "Its label or text, unredacted."]
comment = ["text", "Its comment, unredacted."]
correction = ["json", "Its correction, unredacted."]
created_at = ["timestamptz", "When it was written."]
modified_at = ["timestamptz", "When it took this form."]
*/
with written as not materialized (
    select * replace (
        non_blank_json(value) as value, non_blank(comment) as comment, non_blank_json(correction) as correction
    )
    from stg_answers
),

labelled as not materialized (
    select written.*, rubric, given_labels(score, value, rubric) as given_labels
    from written
    left join rubric using (key)
    left join latest(raw_rereviews) as rereview on rereview.id = written.run_id
    where coalesce(modified_at > rereview.requested_at, true)
),

-- A multi-select answer may arrive as one row a label.
label_rows as (
    select run_id, person, key, is_final, flatten(list(given_labels)) as all_labels
    from labelled
    where rubric.multi_select and is_current and coalesce(json_type(value) = 'VARCHAR', true)
    group by all
),

scaled as (
    select
        labelled.*,
        score_in_scale(numeric_answer(score, value), rubric, false) as valid_score,
        labels_in_scale(coalesce(all_labels, given_labels), rubric) as labels
    from labelled
    left join label_rows
        on (label_rows.run_id, label_rows.person, label_rows.key, label_rows.is_final)
            is not distinct from (labelled.run_id, labelled.person, labelled.key, labelled.is_final)
        and labelled.is_current
        and coalesce(json_type(value) = 'VARCHAR', true)
)

select
    * exclude (score),
    score is not null or value is not null as is_answer,
    coalesce(
        numeric_answer(score, value), rubric.config_scores[list_position(rubric.config_labels, labels[1])]
    ) as given_score,
    valid_score as score,
    array_to_string(labels, ' + ') as label,
    answer_passes(valid_score, labels, rubric) as passes
from scaled
