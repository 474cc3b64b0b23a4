/*
kind = "public"
about = "One row per experiment on the dataset. What was run is null unless Goldgate ran it."
key = ["experiment_id"]
preview = """
select name, start_time, is_complete, n_examples, pass_rate, path_score, answer_score
from this order by start_time desc
"""

[columns]
experiment_id = ["text", "The experiment."]
name = ["text", "Its name."]
start_time = ["timestamptz", "When it started."]
dataset_id = ["text", "Its dataset."]
dataset_version = ["text", "The version that it was pinned to."]
split = ["text", "The split that it ran."]
target = ["text", "The app's function."]
prompt_commit = ["text", "The commit of the app's prompt."]
model = ["text", "The app's model."]
code_commit = ["text", "The commit of the app's code."]
judges = ["json", "For each rubric key, the judge that graded it and its error rates at the time."]
n_examples = ["integer", "Examples with a score."]
n_runs = ["integer", "Their runs."]
pass_rate = ["double", "The share of runs in which every score is 1."]
always_pass_rate = ["double", "The share of examples whose runs all pass."]
path_score = ["double", "The mean of `path`."]
answer_score = ["double", "The mean of `answer`, where it was judged."]
n_unjudged = ["integer", "Runs with a score on which the scorer abstained. They do not count as passing."]
is_complete = ["boolean", "Whether its results have stopped arriving."]
is_local = ["boolean", "Whether it was run without writing to LangSmith."]
*/
with scored_runs as (
    select
        experiment_id,
        example_id,
        bool_and(score is not distinct from 1) as passed,
        bool_or(is_unjudged) as is_unjudged,
        any_value(score) filter (key = 'path') as path_score,
        any_value(score) filter (key = 'answer') as answer_score
    from experiment_results
    group by experiment_id, example_id, run_id
),

totals as (
    select
        experiment_id,
        count(distinct example_id) as n_examples,
        count(*) as n_runs,
        count(*) filter (is_unjudged) as n_unjudged,
        avg(passed::int) as pass_rate,
        1 - count(distinct example_id) filter (not passed) / n_examples as always_pass_rate,
        avg(path_score) as path_score,
        avg(answer_score) as answer_score
    from scored_runs
    group by experiment_id
)

select
    id as experiment_id,
    redact(name) as name,
    start_time,
    dataset_id,
    setup ->> 'dataset_version' as dataset_version,
    setup ->> 'split' as split,
    setup ->> 'target' as target,
    setup ->> 'prompt_commit' as prompt_commit,
    setup ->> 'model' as model,
    setup ->> 'code_commit' as code_commit,
    setup -> 'judges' as judges,
    coalesce(n_examples, 0) as n_examples,
    coalesce(n_runs, 0) as n_runs,
    pass_rate,
    always_pass_rate,
    path_score,
    answer_score,
    coalesce(n_unjudged, 0) as n_unjudged,
    is_complete,
    is_local
from live(raw_experiments)
left join totals on experiment_id = id
order by start_time
