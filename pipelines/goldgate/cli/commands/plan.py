import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from goldgate.api.changes import Change

_ID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_MOST_NAMES = 30


@click.command("plan")
@click.option("--ids", is_flag=True, help="List every run and example, and not only their number.")
def command(ids: bool) -> None:
    """Say what the policy does to past approvals, and what the next run would write to LangSmith.

    Writes nothing. It compares LangSmith with the reviews that the last run read.
    """
    from importlib import import_module
    from itertools import groupby

    from goldgate.cli.output import shown
    from goldgate.onboarding.effects import approvals, has_run, unused_feedback
    from goldgate.policy import load_policy
    from goldgate.project import Project
    from goldgate.tables.code import package_files

    policy = load_policy()
    with Project(policy) as project:
        if has_run(project):
            summary = [approvals(project)[1], *unused_feedback(project)]
        else:
            summary = ["Nothing has been read yet: `goldgate run` with `write: false` does that."]
        subjects = [
            import_module(f"goldgate.{p.parent.name}.plan")
            for p in package_files("plan.py")
            if p.parent.name != "commands" and policy.langsmith
        ]
        changes = [change for subject in subjects for change in subject.pending(project)]

    if not (n_writes := sum(change.is_write for change in changes)):
        click.echo("No writes are pending.")
    else:
        how = "`goldgate run` makes them" if policy.write else "none is made under `write: false`"
        click.echo(f"Pending writes: {n_writes}; {how}.")
    for line in summary:
        click.echo(shown(line))
    changes.sort(key=lambda change: change.subject)
    for subject, of_subject in groupby(changes, key=lambda change: change.subject):
        click.secho(f"\n{shown(subject)}", bold=True)
        for line in _lines(list(of_subject), ids):
            click.echo(f"  {shown(line)}".rstrip())


def _lines(changes: Sequence["Change"], lists_ids: bool) -> Iterator[str]:
    alike = Counter((change.action, change.reason) for change in changes)
    counted = Counter[tuple[str, str]]()
    for change in changes:
        kind = change.action, change.reason
        if not lists_ids and (_ID.fullmatch(change.target) or alike[kind] > _MOST_NAMES):
            counted[kind] += 1
        else:
            yield f"{change.action:<8} {change.target}  {change.reason}"
    for (action, reason), count in counted.items():
        yield f"{action:<8} {count:,} (see --ids)  {reason}"
