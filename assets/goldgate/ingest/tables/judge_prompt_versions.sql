/*
kind = "public"
about = "One row per period in which a commit of the judge's prompt was live."
key = ["live_from"]

[columns]
judge_version = ["text", "The commit's hash."]
live_from = ["timestamptz", "When it went live."]
live_until = ["timestamptz", "When it was replaced. Null for the live one."]
*/
with moves as (
    select live_from, arg_max(commit_hash, observed_at) as commit_hash
    from live(raw_judge_versions)
    group by live_from
),

-- Setting the tag again, as a retry does, must not restart a drift baseline.
changes as (from moves qualify commit_hash is distinct from lag(commit_hash) over (order by live_from))

select commit_hash as judge_version, live_from, lead(live_from) over (order by live_from) as live_until
from changes
qualify commit_hash != ''
