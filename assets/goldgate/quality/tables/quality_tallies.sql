/*
kind = "internal"
about = "One row per rubric key that can fail, dimension and slice: sums from which any union of slices gets its rate."
key = ["key", "dimension", "slice"]
compute = "goldgate.quality.tallies:quality_tallies"
uses = ["rubric", "sampled_verdicts", "reviewed_signals"]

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
    select run_id, min(start_time) as start_time, any_value(segments) as segments, count(human_passes) > 0 as is_reviewed
    from sampled_verdicts
    group by run_id
),

-- A day's runs count as far as its sample has been reviewed. Otherwise a judge that broke this
-- morning would move the rate before any review could correct it.
days as (select start_time::date as day, avg(is_reviewed::integer) as coverage from sampled group by day),

dated as (
    select
        run_id,
        coalesce(runs.start_time, sampled.start_time) as started_at,
        started_at::date as day,
        agent_version,
        category,
        coalesce(runs.segments, sampled.segments) as segments,
        is_reviewed
    from runs
    full join sampled using (run_id)
    where is_root or sampled.run_id is not null
),

sliced as (
    select
        hash(run_id) as run,
        started_at,
        is_reviewed,
        coalesce(coverage, 0) as coverage,
        week_of(dated.day) as week,
        slices_of(dated.day, agent_version, category, segments) as slices
    from dated
    left join days on days.day is not distinct from dated.day
),

-- A cell is a slice's runs of one week and coverage. The far more numerous signals are summed by number, not by name.
production as materialized (select *, [hash(each, week, coverage) for each in slices] as cells from sliced),

of_runs as (
    select
        cell,
        any_value(place.dimension) as dimension,
        any_value(place.slice) as slice,
        any_value(week) as week,
        any_value(coverage) as coverage,
        min(started_at) as first_seen,
        max(started_at) as last_seen,
        count(*) as n,
        count(*) filter (is_reviewed) as n_reviewed,
        sum(coverage) as present
    from (select unnest(cells) as cell, unnest(slices) as place, week, started_at, is_reviewed, coverage from production)
    group by cell
),

used as (select distinct signal, judged_key, lowest, highest from reviewed_signals),

-- A key's judges that no predictor uses are one signal, kept for their raw rate.
held as (
    select hash(run_id) as run, coalesce(used.signal, hash(given.judged_key)) as signal, least(greatest(score, lowest), highest) as score, passes
    from run_signals as given
    left join used using (signal)
    where used.signal is not null or given.judged_key is not null
),

-- This reads every score once for each dimension, so it does the least that it can. Runs are joined by number, as
-- DuckDB holds both sides whole when another query has claimed the memory.
summed as (
    select cell, signal, passes, count(*) as n_scores, sum(score) as total
    from (select unnest(cells) as cell, signal, score, passes from held join production using (run))
    group by all
),

of_signals as (
    select
        dimension,
        slice,
        week,
        signal,
        judged_key,
        if(passes is null, 0, n_scores) as n_judged,
        if(passes, n_scores, 0) as n_passed,
        coverage * n_scores as present,
        coverage * total as score,
        coverage * n_passed as passed
    from summed
    join of_runs using (cell)
    join (select signal, judged_key from used union all select hash(key), key from rubric) using (signal)
),

-- A field such as a user's id would otherwise make a slice of every run.
named as (
    select dimension, slice, slice as name
    from of_runs
    group by dimension, slice
    qualify dimension = 'day'
        or sum(n_reviewed) > 0
        or row_number() over (partition by dimension order by sum(n) desc, slice) <= 200
)

select
    dimension,
    coalesce(name, '(other)') as slice,
    week,
    n is not null as is_all_runs,
    signal::text as signal,
    judged_key,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    sum(n)::bigint as n,
    sum(n_judged)::bigint as n_judged,
    coalesce(sum(n_passed), 0)::bigint as n_passed,
    sum(present) as present,
    coalesce(sum(score), 0) as score,
    coalesce(sum(passed), 0) as passed
from (from of_runs union all by name from of_signals)
left join named using (dimension, slice)
group by all
order by all
