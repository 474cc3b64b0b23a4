/*
kind = "public"
about = "One row per run of an experiment and score."
key = ["run_id", "key"]
preview = """
select experiment_id, key, count(*) as n_runs, avg(score) as mean_score
from this group by all order by max(run_id) desc, key
"""

[columns]
experiment_id = ["text", "The experiment."]
example_id = ["text", "The example."]
run_id = ["text", "One repetition of it."]
is_critical = ["boolean", "Whether the example is critical."]
key = ["text", "completed, replay, path, answer, invariant.<name>, assertion.<key> or rubric.<key>. Other experiments have their own."]
score = ["double", "1 passes. Null if the scorer failed or abstained."]
is_unjudged = ["boolean", "Whether the scorer abstained."]
reason = ["text", "Why it failed, if Goldgate ran the experiment."]
*/
with scores as (
    select
        experiment_id,
        example_id,
        id as run_id,
        is_critical,
        unnest(
            from_json(scores, '[{"key": "text", "value": "double", "reason": "text", "is_unjudged": "boolean"}]'),
            max_depth := 2
        )
    from live(raw_experiment_results)
)

select * replace (redact(reason) as reason, is_unjudged is true as is_unjudged), value as score
from scores
