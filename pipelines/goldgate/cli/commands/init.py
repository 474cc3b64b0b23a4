import os
import sys
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import click

from goldgate.errors import UsageError, suggest


@click.command("init")
@click.option("--project", help="The tracing project. Needed only if there are several.")
@click.option("--lead", "leads", multiple=True, metavar="EMAIL", help="A lead. May be repeated.")
@click.option(
    "--start-date", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="The first day to read."
)
@click.option(
    "--from",
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of ratings to read in place of LangSmith.",
)
@click.option("--random-sample", is_flag=True, help="That file's items were picked at random.")
@click.option("--sheet", help="That file's sheet, if it is a workbook with several.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="PART=NAME",
    help="A column of that file with an unusual name, such as item=Case. May be repeated.",
)
@click.option(
    "--day-first/--month-first", default=None, help="How that file's dates, such as 01/02, read."
)
def command(
    project: str | None,
    leads: Sequence[str],
    start_date: datetime | None,
    file: Path | None,
    random_sample: bool,
    sheet: str | None,
    columns: Sequence[str],
    day_first: bool | None,
) -> None:
    """Draft goldgate.yaml from your LangSmith workspace, or from a file of ratings.

    A workspace needs LANGSMITH_ENDPOINT and LANGSMITH_API_KEY. Changes nothing in LangSmith, and
    never overwrites a policy.
    """
    from goldgate.onboarding.from_file import draft_from_file
    from goldgate.policy import load_policy, policy_path

    path = policy_path()
    if path.exists() or path.is_symlink():
        raise UsageError(f"{path} already exists. Move it away, or set GOLDGATE_POLICY to another.")
    stated = {"sheet": sheet, "columns": _by_part(columns) or None, "day_first": day_first}
    stated = {name: value for name, value in stated.items() if value is not None}
    if file and (project or leads or start_date):
        raise UsageError(
            "--project, --lead and --start-date are for LangSmith, and not for --from."
        )
    if not file and (random_sample or stated):
        raise UsageError("Options about a file need --from FILE.")
    if file:
        entry = {"path": os.path.relpath(file, path.parent), "random_sample": random_sample}
        text = draft_from_file(entry | stated, path.parent)
    else:
        text = _from_workspace(project, leads, start_date)

    with TemporaryDirectory() as folder:  # A mistaken flag must not leave a broken policy behind.
        draft = Path(folder, path.name)
        draft.write_text(text, "utf-8")
        policy = load_policy(draft)
    with path.open("x", encoding="utf-8") as written:
        written.write(text)
    click.echo(
        f"Wrote {path}. Rubric keys: {len(policy.rubric)}. "
        + ("" if file else f"Queues: {len(policy.queues)}. ")
        + f"Lines marked GUESS, to check: {text.count('# GUESS:')}.\n"
        "Next: `goldgate doctor`, then `goldgate run`."
    )


def _by_part(columns: Sequence[str]) -> dict[str, str]:
    from goldgate.policy.files import Part

    named = {part: name for part, _, name in (each.partition("=") for each in columns)}
    if not (all(named.values()) and named.keys() <= {*get_args(Part)}):
        raise UsageError(f"--column takes PART=NAME. The parts: {', '.join(get_args(Part))}.")
    return named


def _from_workspace(project: str | None, leads: Sequence[str], start_date: datetime | None) -> str:
    from contextlib import closing

    from goldgate.api.client import Api
    from goldgate.api.connection import Connection
    from goldgate.onboarding.draft import draft_policy, likely_leads
    from goldgate.onboarding.survey import project_names, survey
    from goldgate.policy.ingest import Ingest

    # Someone is waiting, and a mistyped address is likelier than an outage.
    with closing(Api(Connection.from_environment(), Ingest(retry_seconds=5))) as api:
        found = survey(api, project or _choose_project(project_names(api)))
    if not (leads or likely_leads(found)) and sys.stdin.isatty():
        leads = _ask_for_leads(
            {each["email"].lower() for each in found.members if each.get("email")}
        )
    return draft_policy(found, leads, start_date.date() if start_date else None)


def _choose_project(names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    if not names:
        raise UsageError("The workspace has no tracing project. Check LANGSMITH_WORKSPACE_ID.")
    if not sys.stdin.isatty():
        listed = ", ".join(map(repr, names[:20]))
        raise UsageError(
            f"The workspace has {len(names)} projects. Name one with --project: {listed}."
        )
    return str(click.prompt("Project", type=click.Choice(names)))


def _ask_for_leads(members: Collection[str]) -> list[str]:
    question = "Emails of the leads, who settle disputes (Enter for none yet)"
    while True:
        answer: str = click.prompt(question, default="", show_default=False)
        leads = answer.lower().replace(",", " ").split()
        if not (stranger := next((lead for lead in leads if lead not in members), None)):
            return leads
        click.echo(f"{stranger!r} is not a member of the workspace. {suggest(stranger, members)}")
