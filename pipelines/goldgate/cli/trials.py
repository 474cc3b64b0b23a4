"""Prints the judge's refreshes and trials."""

from collections.abc import Collection
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import click

from goldgate.cli.output import console, print_table, say
from goldgate.judge.roster import prompt_names
from goldgate.project import Project
from goldgate.tables.session import Row

_HISTORY = """
    select distinct
        tried_at,
        concat_ws(':', prompt, candidate_commit[:8]) as candidate,
        production_commit[:8] as against,
        max(n_runs) over (partition by trial_id) as runs,
        format('{:+.1f}%', 100 * gain) as gain,
        format('{:.2g}', p_value) as p,
        verdict,
        promoted_at::date as promoted,
        replaced_at::date as replaced
    from judge_history
    where prompt = coalesce($only, prompt)
    order by tried_at
"""
_JUDGES = Path(__file__).with_name("queries") / "judges.sql"


def print_refresh(project: Project, without: Collection[str] = (), only: str | None = None) -> None:
    """Runs a refresh, telling each step as it happens."""
    from goldgate.automation.judge import JOB_NAME  # Spares `judge history` importing Dagster.
    from goldgate.cli.running import run_command, run_job
    from goldgate.judge.refresh import refresh_one

    prompt_names(project, only)
    if not project.tables.value("select count(*) from judge_labels"):
        console().print("No run has settled labels yet. `goldgate run` reads the reviews.")
        return
    if only:
        work = partial(refresh_one, project, only, say)
        trials, _ = run_command(
            project, "judge_refresh", work, {"warehouse", "report"} - {*without}
        )
    else:
        trials = run_job(project, JOB_NAME, without=without)["raw_judge_trials"].value
    if trials:
        _print_figures(trials)


def _print_figures(trials: list[Row]) -> None:
    decisions = (trial["decision"] for trial in trials)
    pairs = (p for d in decisions for p in zip(d["production"], d["candidate"], strict=True))
    print_table(
        ["key", "runs", "closeness", "TPR", "TNR", "unreadable"],
        (
            [
                *(old["key"], old["n_runs"]),
                *(_change(old, new, rate, ".0%") for rate in ("closeness", "tpr", "tnr")),
                _change(old, new, "n_unreadable", ","),
            ]
            for old, new in pairs
        ),
    )


def print_judges(project: Project) -> None:
    if judges := project.tables.rows(_JUDGES):
        print_table(list(judges[0]), (list(judge.values()) for judge in judges))
    else:
        console().print("No judge has scored a run. `goldgate run` reads their scores.")


def print_guidelines(project: Project, only: str | None) -> None:
    query = "from judge_guidelines where list_contains($names, prompt)"
    if not (rows := project.tables.rows(query, names=prompt_names(project, only))):
        click.echo("There are none. `goldgate judge refresh` distils them, or says why it cannot.")
    for prompt, own in groupby(rows, itemgetter("prompt")):
        click.echo(f"A model wrote these for {prompt}. They may suit a queue's `instructions` too:")
        for row in own:
            say(f"- {row['guideline']} (runs behind it: {len(row['run_ids'])})")


def print_history(project: Project, only: str | None = None) -> None:
    prompt_names(project, only)
    if trials := project.tables.rows(_HISTORY, only=only):
        print_table(list(trials[0]), (list(trial.values()) for trial in trials))
    else:
        console().print("No trial has been run. `goldgate judge refresh` runs one.")


def _change(old: Row, new: Row, name: str, form: str) -> str:
    return "" if old[name] is None else f"{old[name]:{form}} -> {new[name]:{form}}"
