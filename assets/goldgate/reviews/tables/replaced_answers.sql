/*
kind = "internal"
about = "One row per answer that gives way to another by the same person to the same question."
key = ["feedback_id"]

[columns]
feedback_id = ["text", "The feedback."]
*/
with given as not materialized (
    select *, hash(run_id, person, key) as vote_hash from review_feedback where is_current and is_answer and not is_final
),

-- Few people answer a question twice, so only those answers are sorted.
repeated as (select vote_hash from given group by vote_hash having count(*) > 1)

select feedback_id
from given
semi join repeated using (vote_hash)
window vote as (partition by run_id, person, key)
-- A later answer outside the scale cancels an earlier pass, but never an earlier failure.
qualify recency(given) is distinct from if(
    arg_max(passes, recency(given)) over vote is false,
    max(recency(given)) filter (passes is not null) over vote,
    max(recency(given)) over vote
)
