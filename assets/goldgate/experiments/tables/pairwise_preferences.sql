/*
kind = "public"
about = "One row per reviewer, key and example on which two experiments were compared."
key = ["experiment_a", "experiment_b", "key", "example_id", "reviewer"]
preview = "select created_at, key, example_id, is_person, b_wins from this order by created_at desc"

[columns]
experiment_a = ["text", "One experiment: the earlier."]
experiment_b = ["text", "The other."]
key = ["text", "What they were compared on."]
example_id = ["text", "The example."]
reviewer = ["text", "The reviewer's email, or `model` or `api` for feedback with no person."]
is_person = ["boolean", "Whether a person chose, in LangSmith's UI."]
b_wins = ["double", "1 if they preferred experiment_b, 0 if experiment_a, 0.5 for a tie."]
created_at = ["timestamptz", "When they chose."]
*/
with sides as (
    select
        preferences.*,
        results.example_id,
        results.experiment_id,
        (experiments.start_time, results.experiment_id) as experiment_order
    from stg_preferences as preferences
    join live(raw_experiment_results) as results on results.id = preferences.run_id
    join experiments using (experiment_id)
)

select
    a.experiment_id as experiment_a,
    b.experiment_id as experiment_b,
    key,
    example_id,
    reviewer,
    a.is_person,
    (1 + sign(b.score - a.score)) / 2 as b_wins,
    greatest(a.created_at, b.created_at) as created_at
from sides as a
join sides as b using (comparison, key, example_id, reviewer)
where a.experiment_order < b.experiment_order
-- One person has one vote: the latest.
qualify row_number() over (
    partition by experiment_a, experiment_b, key, example_id, reviewer
    order by a.created_at desc, b.created_at desc
) = 1
