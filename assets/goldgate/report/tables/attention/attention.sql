/*
kind = "public"
about = "One row per thing that a lead should look at today, most pressing first, with the next step."
key = ["position"]
preview = "select is_urgent, finding, next_step, command from this order by position"

[columns]
position = ["integer", "1 is the most pressing."]
kind = ["text", "What sort of finding it is."]
subject = ["text", "The key, judge, queue or invariant that it is about, if it is about one."]
rubric_keys = ["text[]", "For a judge, the keys on which it has this problem."]
is_urgent = ["boolean", "Whether waiting makes it worse."]
finding = ["text", "What is the matter, in a sentence."]
next_step = ["text", "What to do about it. A command or a link goes with it."]
command = ["text", "A whole command for a POSIX shell, to run beside the policy."]
link = ["text", "A place in report.html or conversations.html, relative to data_dir."]
url = ["text", "A page in LangSmith."]
run_ids = ["text[]", "Up to three runs that show it."]
*/
with findings as (
    from app_findings
    union all by name from judge_findings
    union all by name from review_findings
    union all by name from upkeep_findings
)

select
    * replace (coalesce(run_ids, []) as run_ids, coalesce(rubric_keys, []) as rubric_keys),
    row_number() over (order by rank, finding) as position,
    rank <= 3 as is_urgent
from findings
order by position
