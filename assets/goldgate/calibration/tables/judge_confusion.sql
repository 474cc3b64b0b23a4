/*
kind = "public"
about = """One row per rubric key, judge version and cell of the confusion matrix on the calibration \
sample. A run on which people tie is split between its cells."""
key = ["key", "judge_version", "matrix", "human", "judge"]
preview = "select key, judge_version, human, judge, n_items, share from this where matrix = 'verdict' order by all"

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
matrix = ["text", "verdict (pass or fail), label (categorical keys) or score (ordinal keys, rounded)."]
human = ["text", "What people said."]
judge = ["text", "What the judge said."]
n_items = ["double", "Runs in the cell."]
share = ["double", "The cell's share of the matrix, weighted by inclusion probability."]
*/
with compared as (
    select *, if(judge_passes, 'pass', 'fail') as judge_verdict
    from judge_comparisons
    join rubric using (key)
    where judge_comparisons.agreement is not null
),

entries as (
    select
        key,
        judge_version,
        weight,
        'verdict' as matrix,
        unnest(['pass', 'fail']) as human,
        judge_verdict as judge,
        unnest([human_passes, 1 - human_passes]) as part
    from compared
    union all
    select key, judge_version, weight, 'label', unnest(human_labels), judge_label, 1 / len(human_labels)
    from compared
    union all
    select key, judge_version, weight, 'score', human_score.round()::bigint::text, judge_score.round()::bigint::text, 1
    from compared
    where scale = 'ordinal'
)

select
    key,
    judge_version,
    matrix,
    human,
    judge,
    round(sum(part), 9) as n_items,
    round(sum(weight * part) / sum(sum(weight * part)) over (partition by key, judge_version, matrix), 9) as share
from entries
where part > 0
group by key, judge_version, matrix, human, judge
order by all
