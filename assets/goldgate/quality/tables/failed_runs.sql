/*
kind = "view"
about = "One row per run that people failed, with their notes and any modes that they gave it."
*/
with failed as (select run_id, list_sort(list(key)) as keys from verdicts where not passes group by run_id),

-- A comment on a key that passes gives no reason for the failure.
reasons as (
    select run_id, list(note order by written_at, feedback_id) as notes
    from notes
    join failed using (run_id)
    where key is null or list_contains(keys, key)
    group by run_id
),

labels as (
    select run_id, role, unnest(modes_named(value)) as mode
    from feedback
    semi join failed using (run_id)
    where role in ('reviewer', 'adjudicator') and value is not null
),

-- A lead's label replaces the reviewers'.
labelled as (
    select
        run_id,
        list_sort(coalesce(list(distinct mode) filter (role = 'adjudicator'), list(distinct mode))) as given_modes
    from labels
    group by run_id
)

select
    run_id,
    keys,
    coalesce(notes, []) as notes,
    given_modes,
    md5(concat(notes::text, setting('failure_modes'), setting('judge.model.name'))) as source_hash
from failed
left join reasons using (run_id)
left join labelled using (run_id)
