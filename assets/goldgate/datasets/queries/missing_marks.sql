-- The run of each published example that has no mark yet, with what LangSmith needs in order to find it.
with published as (
    select id as example_id, source_run_id as run_id
    from live(raw_publications)
    where id not in (select example_id from live(raw_export_marks) where is_intended is not true)
)

select example_id, run_id, trace_id, start_time from published join runs using (run_id) where source != 'file'
