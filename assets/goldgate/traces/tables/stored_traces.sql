/*
kind = "internal"
about = "One row per run in review whose payload is stored."
key = ["run_id"]

[columns]
run_id = ["text", "The run."]
earlier = ["text[]", "Its stored earlier turns, oldest first."]
n_missing_turns = ["integer", "Earlier turns that are not stored."]
version = ["text", "Changes when the run, a run inside it or an earlier turn does."]
position = ["integer", "Keeps the turns of a thread together, and in order."]
*/
with turns as (
    select turn_id, md5(concat_ws('/', turn_id, max(observed_at), count(*))) as version
    from trace_parts
    group by turn_id
    having bool_or(id = turn_id)
),

histories as (
    select
        run_id,
        list(turn_id order by start_time, turn_id) filter (version is not null) as earlier,
        count(*) filter (version is null) as n_missing_turns,
        string_agg(coalesce(version, turn_id) order by turn_id) as version
    from earlier_turns
    left join turns using (turn_id)
    group by run_id
)

select
    turn_id as run_id,
    coalesce(earlier, []) as earlier,
    coalesce(n_missing_turns, 0) as n_missing_turns,
    md5(concat(turns.version, histories.version)) as version,
    row_number() over (order by thread_id, start_time, turn_id) as position
from turns
semi join review_items on review_items.run_id = turn_id
left join histories on histories.run_id = turn_id
left join (
    select id, min(thread_id) as thread_id, min(start_time) as start_time
    from raw_runs
    semi join histories on run_id = id
    group by id
) on id = turn_id
