/*
kind = "view"
about = "One row per categorical key, with every label or combination that it can take."
*/
with labels as (
    select key, unnest(categories) as label from rubric
    union
    select key, original_label from answers where is_counted and original_label is not null
)

select key, list(label order by label) as labels from labels group by key
