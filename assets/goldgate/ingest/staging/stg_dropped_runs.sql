/*
kind = "view"
about = "One row per run that someone has taken out of its source, as opposed to one that expired."

[columns]
source = ["text", "Where it was read from."]
run_id = ["text", "The run."]
*/
select 'file' as source, id as run_id from latest(raw_rated_items) where is_deleted
