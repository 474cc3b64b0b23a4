/*
kind = "public"
about = "One row per finding of the latest audit, or of a publication since."
key = ["example_id", "kind"]
metrics = "select kind, count(*) from this group by kind"
preview = """
select kind, example_id, action, is_repaired, needs_confirmation, found_at
from this order by is_repaired, kind
"""

[columns]
example_id = ["text", "The example in LangSmith."]
kind = ["text", "added_by_hand, edited_by_hand, removed_by_hand, approval_withdrawn, duplicate, wrong_split, personal_data or in_both_judge_sets."]
dataset = ["text", "The dataset's name."]
source_run_id = ["text", "The run that the example names, if any."]
action = ["text", "What puts it right: restore or quarantine."]
is_repaired = ["boolean", "Whether that was done."]
needs_confirmation = ["boolean", "Whether it waits for someone to confirm a large removal."]
found_at = ["timestamptz", "When it was found, or repaired."]

[checks.findings_are_repaired]
about = "Everything that the audit found has been repaired."
advice = "With `write: true` in the policy, `goldgate audit` repairs them, and asks before a large removal."
failing = "select example_id from this where not is_repaired"
blocking = false
*/
select *, observed_at as found_at from live(raw_findings) order by kind, example_id
