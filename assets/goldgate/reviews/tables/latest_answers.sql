/*
kind = "internal"
about = "One row per run, reviewer and key: the latest answer, whether or not it fits the scale."
key = ["run_id", "person", "key"]

[columns]
run_id = ["text", "The reviewed run."]
person = ["text", "The reviewer."]
key = ["text", "The key."]
given_score = ["double", "The score as a question's conditions see it."]
score = ["double", "The score, if it fits the key's scale."]
label = ["text", "The categories, if they fit the key's scale."]
passes = ["boolean", "Whether the answer passes."]
is_valid = ["boolean", "Whether it fits the scale."]
created_at = ["timestamptz", "When it was first written."]
answered_at = ["timestamptz", "When it took this form."]
*/
with given as not materialized (
    select *, hash(run_id, person, key) as vote_hash from review_feedback where is_current and is_answer and not is_final
),

-- Few people answer a question twice, so only those answers are sorted.
repeated as (select vote_hash from given group by vote_hash having count(*) > 1),

latest as (
    from given anti join repeated using (vote_hash)
    union all
    from given semi join repeated using (vote_hash)
    window vote as (partition by run_id, person, key)
    -- A later answer outside the scale cancels an earlier pass, but never an earlier failure.
    qualify recency(given) = if(
        arg_max(passes, recency(given)) over vote is false,
        max(recency(given)) filter (passes is not null) over vote,
        max(recency(given)) over vote
    )
)

select *, score is not null or label is not null as is_valid, modified_at as answered_at from latest
