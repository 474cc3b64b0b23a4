-- The run of each published example that has no mark yet, with what LangSmith needs in order to find it.
with published as (
    select id as example_id, source_run_id as id
    from live(raw_publications)
    where id not in (select example_id from live(raw_export_marks) where is_intended is not true)
),

known as (
    select id, any_value(trace_id) as trace_id, min(start_time) as start_time
    from raw_payloads
    semi join published using (id)
    group by id
)

select example_id, id as run_id, trace_id, start_time from published join known using (id)
