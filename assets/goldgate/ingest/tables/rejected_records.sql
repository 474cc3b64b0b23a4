/*
kind = "public"
about = "One row per record that was set aside as malformed or oversized. The rest loaded."
key = ["source", "record_id"]
preview = "select source, record_id, rejected_at from this order by rejected_at desc"

[columns]
source = ["text", "What kind of record it is: runs, payloads, feedback and so on."]
record_id = ["text", "Its id in LangSmith."]
run_id = ["text", "The run that it belongs to."]
key = ["text", "Its feedback key."]
source_type = ["text", "Its feedback source. `app` is a person, and holds the run back."]
reason = ["text", "What is wrong with it."]
rejected_at = ["timestamptz", "When it was first set aside."]

[checks.every_record_loaded]
about = "Every record that was read could be loaded."
advice = """The rest loaded. `goldgate sql "select source, record_id, reason from rejected_records"` says what to \
mend in each."""
failing = "select record_id from this"
blocking = false
*/
select
    replace(source, 'raw_', '') as source,
    record_id,
    run_id,
    key,
    source_type,
    reason,
    observed_at as rejected_at
from live(raw_rejections)
