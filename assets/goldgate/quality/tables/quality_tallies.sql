/*
kind = "internal"
about = "One row per rubric key that can fail, dimension and slice: sums from which any union of slices gets its rate."
key = ["key", "dimension", "slice"]
compute = "goldgate.quality.tallies:quality_tallies"
uses = ["rubric", "sampled_verdicts", "usable_signals"]
settings = ["segments"]

[columns]
key = ["text", "The rubric key."]
dimension = ["text", "day, version, category or a segment's field."]
slice = ["text", "Its value."]
first_seen = ["timestamptz", "When its first run started."]
last_seen = ["timestamptz", "When its last run started."]
n_runs = ["bigint", "Its runs."]
n_judged = ["bigint", "Judges' verdicts on this key."]
n_judge_passed = ["bigint", "Those that pass."]
tally = ["double[]", "As goldgate.stats.pass_rate makes it."]
*/
with sampled as (
    select run_id, min(start_time) as start_time, count(human_passes) > 0 as is_reviewed
    from sampled_verdicts
    group by run_id
),

-- A day's runs count as far as its sample has been reviewed. Otherwise a judge that broke this
-- morning would move the rate before any review could correct it.
days as (select start_time::date as day, avg(is_reviewed::integer) as coverage from sampled group by day),

production as materialized (
    select
        run_id,
        coalesce(runs.start_time, sampled.start_time) as started_at,
        started_at::date as day,
        agent_version,
        category,
        segments,
        is_reviewed
    from runs
    full join sampled using (run_id)
    where is_root or sampled.run_id is not null
),

-- Runs that are alike are summed first, so that few rows are repeated for each dimension.
alike as (
    select
        day, agent_version, category, segments,
        true as is_all_runs,
        count(*) as n,
        count(*) filter (is_reviewed) as n_reviewed,
        min(started_at) as first_seen,
        max(started_at) as last_seen
    from production
    group by all
    union all by name
    select
        day, agent_version, category, segments,
        false as is_all_runs,
        signal,
        judged_key,
        count(*) as n,
        sum(score) as score,
        count(passes) as n_judged,
        count(*) filter (passes) as n_passed
    from usable_signals
    join production using (run_id)
    group by all
),

sliced as (select *, unnest(slices_of(day, agent_version, category, segments), recursive := true) from alike),

-- A field such as a user's id would otherwise make a slice of every run.
named as (
    select dimension, slice, slice as name
    from sliced
    where is_all_runs
    group by dimension, slice
    qualify dimension = 'day'
        or sum(n_reviewed) > 0
        or row_number() over (partition by dimension order by sum(n) desc, slice) <= 200
)

select
    dimension,
    coalesce(name, '(other)') as slice,
    week_of(sliced.day) as week,
    is_all_runs,
    signal::text as signal,
    judged_key,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    sum(n)::bigint as n,
    sum(n_judged)::bigint as n_judged,
    sum(n_passed)::bigint as n_passed,
    coalesce(sum(coverage * n), 0) as present,
    coalesce(sum(coverage * score), 0) as score,
    coalesce(sum(coverage * n_passed), 0) as passed
from sliced
left join named using (dimension, slice)
left join days on days.day is not distinct from sliced.day
group by all
order by all
