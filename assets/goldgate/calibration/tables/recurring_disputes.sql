/*
kind = "public"
about = """One row per rubric key, category and split of answers that has come up three times or more. \
These are the places where the rubric needs a rule."""
key = ["key", "category", "split"]
preview = "select key, category, split, n_disputes, n_open, last_seen_at from this order by n_disputes desc"

[columns]
key = ["text", "The rubric key."]
category = ["text", "The runs' category, or `(none)`."]
split = ["text", "The labels or the outermost scores, as in `2 vs 4`. On a continuous key, the verdicts."]
n_disputes = ["integer", "Runs on which reviewers split this way."]
share_of_runs = ["double", "Their share of the category's runs with two answers to the key."]
n_open = ["integer", "Those still waiting for a lead."]
n_finals_passing = ["integer", "Those that a lead passed."]
n_finals_failing = ["integer", "Those that a lead failed."]
last_seen_at = ["timestamptz", "The latest answer among them."]
example_run_ids = ["text[]", "The latest five, for `goldgate explain`."]
*/
with shared as (
    select run_id, key, reviewers_agree, is_disputed, has_final, passes, coalesce(category, '(none)') as category
    from verdicts
    left join runs using (run_id)
    where n_answers > 1
),

totals as (select key, category, count(*) as n_runs from shared group by all),

disputes as (from shared where not reviewers_agree),

split_votes as (select * from votes semi join disputes using (run_id, key)),

label_splits as (
    select run_id, key, array_to_string(list_sort(list_distinct(list(label))), ' vs ') as labels
    from split_votes
    where label is not null
    group by all
),

score_splits as (
    select
        run_id,
        key,
        min(score) as lowest,
        max(score) as highest,
        if(bool_and(passes), 'pass', 'fail') || ' vs ' || if(bool_or(passes), 'pass', 'fail') as sides,
        max(answered_at) as answered_at
    from split_votes
    group by all
)

select
    key,
    category,
    coalesce(labels, if(scale = 'continuous', sides, format('{:g} vs {:g}', lowest, highest))) as split,
    count(*) as n_disputes,
    count(*) / any_value(n_runs) as share_of_runs,
    count(*) filter (is_disputed) as n_open,
    count(*) filter (has_final and passes) as n_finals_passing,
    count(*) filter (has_final and not passes) as n_finals_failing,
    max(answered_at) as last_seen_at,
    arg_max(run_id, (answered_at, run_id), 5) as example_run_ids
from disputes
join score_splits using (run_id, key)
left join label_splits using (run_id, key)
join totals using (key, category)
join rubric using (key)
group by key, category, split
having n_disputes >= 3
order by n_disputes desc, key, category, split
