/*
kind = "public"
about = "One row per checked run and invariant."
key = ["run_id", "check_name"]
metrics = "select check_name || ' violations', count(*) filter (not passed) from this group by check_name"
preview = "select start_time, run_id, check_name, passed from this order by passed, start_time desc"

[columns]
run_id = ["text", "The run."]
check_name = ["text", "The invariant's name in the policy."]
passed = ["boolean", "Whether the run kept it."]
reason = ["text", "The step, tool and field at fault. Null if it passed."]
is_sampled = ["boolean", "Whether it is in the production sample, and not checked only because it is in review."]
start_time = ["timestamptz", "When the run started."]
category = ["text", "The run's category."]
agent_version = ["text", "The version of the agent."]

[checks.invariants_name_real_tools]
about = "Every tool that an invariant names has been called by some checked run."
advice = """An invariant on a misspelt tool checks nothing. Compare `trajectories.invariants` in the policy with the \
names in your traces."""
failing = """
with named as (
    select unnest([rule.call, rule."after"]) as tool
    from (select unnest(from_json(setting('trajectories.invariants'), '[{"call": "text", "after": "text"}]')) as rule)
),
called as (select unnest(tools) from raw_trajectory_checks union select unnest(tools) from reviewed_paths)
select distinct tool from named where exists (from this) and tool is not null and tool not in (from called)
"""
blocking = false
*/
with production as (
    select run_id, arg_max(checks, observed_at) as checks
    from live(raw_trajectory_checks)
    where checks is not null
    group by run_id
),

-- A run in review is checked from the stored trace, so under today's rules however old it is.
verdicts as (
    select
        run_id,
        production.run_id is not null as is_sampled,
        unnest(
            from_json(coalesce(reviewed_paths.checks, production.checks), '[{"name": "text", "reason": "text"}]'),
            max_depth := 2
        )
    from production
    full join reviewed_paths using (run_id)
)

select
    run_id,
    verdicts.name as check_name,
    reason is null as passed,
    reason,
    is_sampled,
    start_time,
    category,
    agent_version
from verdicts
join runs using (run_id)
where list_contains(json_extract_string(setting('trajectories.invariants'), '$[*].name'), verdicts.name)
