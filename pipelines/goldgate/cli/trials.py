"""Prints the judge's refreshes and trials."""

from collections.abc import Collection

from goldgate.cli.output import console, print_table
from goldgate.project import Project
from goldgate.tables.session import Row

_HISTORY = """
    select distinct
        tried_at,
        candidate_commit[:8] as candidate,
        production_commit[:8] as against,
        max(n_runs) over (partition by trial_id) as runs,
        format('{:+.1f}%', 100 * gain) as gain,
        format('{:.2g}', p_value) as p,
        verdict,
        promoted_at::date as promoted,
        replaced_at::date as replaced
    from judge_history
    order by tried_at
"""


def print_refresh(project: Project, without: Collection[str] = ()) -> None:
    """Runs a refresh, telling each step as it happens."""
    from goldgate.automation.judge import JOB_NAME  # Spares `judge history` importing Dagster.
    from goldgate.cli.running import run_job

    if not project.tables.value("select count(*) from judge_labels"):
        console().print("No run has settled labels yet. `goldgate run` reads the reviews.")
        return
    if not (trial := run_job(project, JOB_NAME, without=without)["raw_judge_trials"].value):
        return
    pairs = zip(trial["decision"]["production"], trial["decision"]["candidate"], strict=True)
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


def print_history(project: Project) -> None:
    if trials := project.tables.rows(_HISTORY):
        print_table(list(trials[0]), (list(trial.values()) for trial in trials))
    else:
        console().print("No trial has been run. `goldgate judge refresh` runs one.")


def _change(old: Row, new: Row, name: str, form: str) -> str:
    return "" if old[name] is None else f"{old[name]:{form}} -> {new[name]:{form}}"
