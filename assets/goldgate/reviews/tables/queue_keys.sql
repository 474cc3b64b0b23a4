/*
kind = "internal"
about = "One row per rubric key that a queue asks, with when it must be answered."
key = ["queue_id", "key"]

[columns]
queue_id = ["text", "The queue."]
key = ["text", "The rubric key."]
is_required = ["boolean", "Whether the policy requires it."]
required_if = ['struct("join" text, rules struct(key text, op text, "values" double[])[])', "When it must be answered."]
visible_if = ['struct("join" text, rules struct(key text, op text, "values" double[])[])', "When it is shown."]
since = ["timestamptz", "No review that was completed earlier needs it. Null if all do."]
*/
with entered as (select key, queue_id, min(observed_at) as entered_at from raw_asked_keys group by all),

-- What no run has recorded yet enters after everything that has been read.
timed as (
    select
        asked.*,
        coalesce(of_key.entered_at, 'infinity') as key_at,
        coalesce(of_queue.entered_at, 'infinity') as pair_at,
        coalesce((select min(entered_at) from entered), 'infinity') as first_run_at,
        coalesce((select min(entered_at) from entered where entered.queue_id = asked.queue_id), 'infinity') as queue_at
    from queue_questions as asked
    left join entered as of_key on of_key.key = asked.key and of_key.queue_id is null
    left join entered as of_queue on of_queue.key = asked.key and of_queue.queue_id = asked.queue_id
),

-- Deleted answers count too, so that deleting one cannot excuse a review.
first_answers as (
    select key, min(created_at) as answered_at from review_feedback where is_answer and not is_final group by key
)

select
    timed.* exclude (since),
    coalesce(
        since::timestamptz,
        greatest(
            case when key_at > first_run_at then key_at when answered_at <= first_run_at then answered_at::date end,
            if(pair_at > queue_at, pair_at, null)
        )
    ) as since
from timed
left join first_answers using (key)
