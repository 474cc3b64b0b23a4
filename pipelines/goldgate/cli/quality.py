"""What `goldgate quality` prints."""

from duckdb import DuckDBPyConnection

from goldgate.cli.output import console, print_table, say, shown
from goldgate.errors import UsageError, suggest

_FINDINGS = """
select reading, failing_run_ids from quality_changes
where is_headline or (is_weak_spot and not repeats_headline)
order by verdict desc, is_weak_spot, difference
"""
_RATES = """
select
    key,
    slice,
    n_runs as runs,
    quality.n_reviewed as reviewed,
    format('{:.0f}%', 100 * judge_rate) as "judge says",
    format('{:.0f}% ({:.0f} to {:.0f})', 100 * quality.rate, 100 * rate_low, 100 * rate_high)
        as "reviewers would pass",
    concat(
        verdict,
        if(verdict = 'unclear', ' against ', ' than ') || baseline,
        if(verdict = 'worse' and baseline = 'rest' and not is_weak_spot, ', but not lately', ''),
        format(': {:,} more reviews', nullif(more_reviews_needed, 0))
    ) as change
from quality
left join quality_changes using (key, dimension, slice)
where dimension in ('all', $dimension)
    and key in (select key from quality where coalesce(rate, judge_rate) is not null)
qualify position > max(position) over (partition by key, dimension) - $most
order by key, dimension != 'all', position
"""
_UNREVIEWED = "select key from quality where dimension = 'all' and n_reviewed = 0 order by key"
_VERSIONS = """
select
    agent_version as version,
    round(median_latency_seconds, 2) as "median seconds",
    round(p95_latency_seconds, 2) as "95% within",
    round(mean_tokens) as tokens,
    round(mean_cost_usd, 5) as USD,
    round(mean_tool_calls, 2) as "tool calls",
    format('{:.1f}%', 100 * tool_error_rate) as "tool errors",
    format('{:.1f}%', 100 * error_rate) as "run errors"
from app_versions
join (select distinct slice as agent_version, position from quality where dimension = 'version')
    using (agent_version)
qualify position > max(position) over () - $most
order by position
"""
_LATEST = 8


def print_quality(warehouse: DuckDBPyConnection, dimension: str | None) -> None:
    """The latest few versions, or weeks if runs name no version, or all slices of `dimension`."""
    known = {name for (name,) in warehouse.sql("select distinct dimension from quality").fetchall()}
    if not known:
        say("There is no pass rate: no run has been read, or no key of the rubric can fail.")
        return
    if dimension and dimension not in known:
        raise UsageError(f"--by: no run has a {dimension!r}. {suggest(dimension, known)}")
    findings = warehouse.sql(_FINDINGS).fetchall()
    for reading, run_ids in findings:
        _print_finding(reading, run_ids, style="bold")
    if unreviewed := [key for (key,) in warehouse.sql(_UNREVIEWED).fetchall()]:
        from goldgate.quality.comparison import how_to_get_reviews

        advice = how_to_get_reviews(warehouse)
        say(
            f"With no sampled review, the pass rate is unknown on {', '.join(unreviewed)}. {advice}"
        )
    if findings or unreviewed:
        say("")
    most = 10**6 if dimension else _LATEST
    dimension = dimension or ("version" if "version" in known else "week")
    _print_filled(warehouse.execute(_RATES, {"dimension": dimension, "most": most}))
    if dimension == "version":
        _print_filled(warehouse.execute(_VERSIONS, {"most": most}), gap=True)


def _print_finding(reading: str, run_ids: list[str] | None, style: str | None = None) -> None:
    console().print(shown(reading), style=style)
    if run_ids:
        say(f"  Failing runs: {', '.join(run_ids)}")


def _print_filled(result: DuckDBPyConnection, gap: bool = False) -> None:
    """Leaves out empty columns, such as the judge's where there is none."""
    names, rows = [column[0] for column in result.description], result.fetchall()
    kept = [at for at in range(len(names)) if any(shown(row[at]) for row in rows)]
    if len(kept) > 1:
        if gap:
            say("")
        print_table([names[at] for at in kept], ([row[at] for at in kept] for row in rows))


def print_comparison(
    warehouse: DuckDBPyConnection, baseline: str, candidate: str, margin: float | None
) -> bool:
    """Whether the candidate may roll out."""
    from goldgate.quality.comparison import compare_versions
    from goldgate.stats.changes import MIN_REVIEWS

    out, rows = console(), compare_versions(warehouse, baseline, candidate)
    for row in rows:
        _print_finding(row["reading"], row.get("failing_run_ids"))
    measured = [r for r in rows if min(r["n_reviewed"], r["n_baseline_reviewed"]) >= MIN_REVIEWS]
    if worse := [row["key"] for row in rows if row["verdict"] == "worse"]:
        problem = f"it is worse on {', '.join(worse)}"
    elif not measured:
        problem = f"no key has {MIN_REVIEWS} sampled reviews on each version"
    elif margin is not None and (
        unsure := [r["key"] for r in rows if r not in measured or r["difference_low"] < -margin]
    ):
        problem = f"a fall of over {100 * margin:g} points is not ruled out on {', '.join(unsure)}"
    else:
        out.print(shown(f"{candidate} passes: no key is surely worse."), style="bold")
        return True
    out.print(shown(f"{candidate} does not pass: {problem}."), style="bold")
    return False
