/*
kind = "public"
about = "One row per place in a reviewed run where redaction replaced something. It holds no values."
key = ["run_id", "path", "kind", "found_by"]
preview = "select kind, found_by, sum(times) as times from this group by all order by times desc"

[columns]
run_id = ["text", "The run."]
path = ["text", "Where, such as inputs.messages[].content. A key that is itself data shows as *."]
kind = ["text", "What it was taken for: name, email, and so on."]
found_by = ["text", "field, pattern, prose, or repeat for a value that was found elsewhere in the trace."]
times = ["integer", "How many stand-ins are there. A name has one for each word."]
*/
select
    run_id,
    unnest(
        from_json(replacements, '[{"path": "text", "kind": "text", "found_by": "text", "times": "integer"}]'),
        recursive := true
    )
from cases
