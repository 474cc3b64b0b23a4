/*
kind = "public"
about = "One row per period in which a commit of a judge's prompt was live."
key = ["prompt", "live_from"]
preview = "select judge, keys, live_from, live_until from this order by live_from desc"

[columns]
prompt = ["text", "The prompt."]
judge_version = ["text", "The commit's hash."]
judge = ["text", "The prompt with a short hash."]
keys = ["text[]", "The rubric keys that the commit scores."]
live_from = ["timestamptz", "When it went live."]
live_until = ["timestamptz", "When it was replaced. Null for the live one."]
*/
with moves as (
    select
        coalesce(prompt, (select any_value(prompt) from judge_keys where is_default)) as name,
        live_from,
        arg_max(commit_hash, observed_at) as commit_hash,
        coalesce(arg_max(fields ->> '$[*]', observed_at), []) as fields
    from live(raw_judge_versions)
    group by all
),

-- Setting the tag again, as a retry does, must not restart a drift baseline.
changes as (
    from moves qualify commit_hash is distinct from lag(commit_hash) over (partition by name order by live_from)
),

periods as (select *, lead(live_from) over (partition by name order by live_from) as live_until from changes)

select
    prompt,
    commit_hash as judge_version,
    prompt || ':' || commit_hash[:8] as judge,
    coalesce(list(key order by key) filter (is_named or list_contains(fields, field)), list(key order by key))
        as keys,
    live_from,
    live_until
from periods
join judge_keys on prompt = name
where commit_hash != ''
group by prompt, commit_hash, live_from, live_until
