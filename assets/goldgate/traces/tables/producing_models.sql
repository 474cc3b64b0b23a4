/*
kind = "view"
about = "One row per stored trace that names a model: that of its last model call, or else the one in its metadata."
*/
with named as (
    select
        coalesce(trace_id, id) as run_id,
        coalesce(metadata ->> 'ls_model_name', metadata ->> 'model', metadata ->> 'model_name') as model,
        (run_type = 'LLM', end_time, id) as recency
    from live(raw_payloads)
)

select run_id, redact(arg_max(model, recency)) as producing_model from named where model is not null group by run_id
