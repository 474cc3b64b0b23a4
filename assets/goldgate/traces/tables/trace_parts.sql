/*
kind = "view"
about = "One row per stored payload of a run in review or an earlier turn: its own, and those of the runs inside it."
*/
with turns as (select run_id as turn_id from review_items union select turn_id from earlier_turns),

parts as (
    select unnest(list_distinct([id, trace_id] || coalesce(parent_run_ids, []))) as turn_id, id, observed_at
    from live(raw_payloads)
)

select turn_id, id, observed_at from parts semi join turns using (turn_id)
