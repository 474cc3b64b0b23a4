/*
kind = "public"
about = "One row per project, queue or dataset that LangSmith calls otherwise than the policy does. Each is followed by its id."
key = ["id"]
preview = "select kind, name, current_name from this order by all"

[columns]
id = ["text", "Its id."]
kind = ["text", "project, queue or dataset."]
name = ["text", "What the policy calls it."]
current_name = ["text", "What LangSmith calls it."]
*/
with followed as (
    select id, 'project' as kind, setting('project') as name, name as current_name from live(raw_projects)
    union all
    select queue_id, 'queue', queue, current_name from stg_queues where not is_deleted
    union all
    select id, 'dataset', asked_name, current_name from live(raw_datasets)
)

from followed where name != current_name order by kind, name
