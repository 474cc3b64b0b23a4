/*
kind = "internal"
about = "One row per turn of a thread in review. A thread is frozen at its last turn before the first review."
key = ["turn_id"]

[columns]
turn_id = ["text", "The turn's root run."]
thread_id = ["text", "Its thread, unredacted."]
run_id = ["text", "The turn at which the thread is frozen, which stands for the thread."]
position = ["integer", "0 for that turn, negative before it and positive after."]
*/
with threads as (
    select thread_id, min(completed_at) as completed_at
    from assignments
    where is_thread and is_in_review
    group by thread_id
),

first_reviews as (
    select thread_id, min(created_at) as reviewed_at
    from stg_feedback
    where is_by_person and author_id is not null and thread_id is not null
    group by thread_id
),

versions as (select * from raw_runs semi join threads using (thread_id) where is_root),

turns as (
    select
        id as turn_id,
        thread_id,
        row_number() over (partition by thread_id order by start_time, id) as number,
        start_time <= coalesce(least(reviewed_at, completed_at), 'infinity') as is_before_review
    from live(versions)
    join threads using (thread_id)
    left join first_reviews using (thread_id)
),

frozen as (
    select thread_id, arg_max(turn_id, number) as run_id, max(number) as frozen_number
    from turns
    where is_before_review
    group by thread_id
)

select turn_id, thread_id, run_id, number - frozen_number as position
from turns
join frozen using (thread_id)
