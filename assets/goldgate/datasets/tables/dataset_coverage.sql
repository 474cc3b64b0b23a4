/*
kind = "public"
about = "One row per category: its share of the dataset beside its share of production failures."
key = ["category"]
preview = """
select category, n_examples, example_share, n_failures, failure_share, gap
from this order by abs(gap) desc
"""

[columns]
category = ["text", "The category, or `(none)`."]
n_examples = ["integer", "Its examples."]
example_share = ["double", "Its share of all examples."]
n_failures = ["integer", "Its root runs that raised an error, or that people or else the judge failed."]
failure_share = ["double", "Its share of all such runs."]
gap = ["double", "Failure share minus example share. Above zero, the dataset under-covers it."]
*/
with by_people as (
    select run_id, not bool_and(passes) as has_failed from verdicts where passes is not null group by run_id
),

by_judge as (select distinct run_id from judge_scores where not passes),

failing as (
    select coalesce(category, '(none)') as category, count(*) as n_failures
    from runs
    left join by_people using (run_id)
    where is_root and (status = 'ERROR' or coalesce(has_failed, run_id in (select run_id from by_judge)))
    group by all
),

covered as (select coalesce(category, '(none)') as category, count(*) as n_examples from examples group by all),

counts as (
    select category, coalesce(n_examples, 0) as n_examples, coalesce(n_failures, 0) as n_failures
    from covered
    full join failing using (category)
)

select
    *,
    n_examples / nullif(sum(n_examples) over (), 0) as example_share,
    n_failures / nullif(sum(n_failures) over (), 0) as failure_share,
    failure_share - example_share as gap
from counts
order by gap desc, category
