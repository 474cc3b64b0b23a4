/*
kind = "view"
about = "One row per record that was set aside, and that a review may depend on: a payload, an answer or a final."

[columns]
source = ["text", "Where it was read from."]
record_id = ["text", "The record."]
run_id = ["text", "The run that it belongs to."]
thread_id = ["text", "The thread that it is about, unredacted."]
may_be_tool_call = ["boolean", "False for a step of a trace that is known to be something else."]
reason = ["text", "What is wrong with it."]
*/
select
    if(rejected.source = 'raw_ratings', 'file', 'langsmith') as source,
    record_id,
    run_id,
    thread_id,
    coalesce(run_type, 'TOOL') = 'TOOL' as may_be_tool_call,
    reason
from live(raw_rejections) as rejected
where rejected.source in ('raw_payloads', 'raw_ratings') or is_from_a_person(source_type, key)
