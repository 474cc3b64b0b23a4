import sys
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

import click

from goldgate.cli.options import NumberRange
from goldgate.errors import UsageError

if TYPE_CHECKING:
    from goldgate.project import Project

_OTHER_ACTIONS = ("evaluator_id", "evaluators", "code_evaluators", "webhooks", "add_to_dataset_id")
_CHECKS = """
select
    reviewer,
    kind,
    format('{} of {}', n_right, n_runs) as "right",
    format('{:.0f}% ({:.0f} to {:.0f})', 100 * accuracy, 100 * accuracy_low, 100 * accuracy_high)
        as accuracy,
    array_to_string(wrong_run_ids[:2], ', ') as "wrong on, for instance"
from reviewer_checks as checks
order by kind, checks.accuracy, reviewer
"""
_STAFFING = "select * replace (round(value, if(abs(value) < 1, 3, 1)) as value) from staffing"
_STATUS = """
select
    queue,
    replace(verdict, '_', ' ') as verdict,
    open_before as "open before",
    added as "in",
    queue_status.completed,
    queue_status.removed,
    open,
    queue_status.oldest_age_days as "oldest (days)",
    round(days_to_clear, 1) as "days to clear",
    round(median(median_hours_to_complete), 1) as "hours to complete",
    round(sum(disputed) / nullif(sum(compared), 0), 2) as "dispute rate",
    string_agg(format('{}: {}, {}', day, flood_cause, flood_source), '; ' order by day)
        filter (is_flood) as floods
from queue_status
join queue_health using (queue)
where day > current_date - 14
group by all
order by queue
"""


@click.group("queue")
def command() -> None:
    """Watch, staff and tend the annotation queues."""


@command.command()
def status() -> None:
    """Show whether each queue has kept up over the last 14 days, as of the last run."""
    _print(_STATUS, "No queue has been read from LangSmith.")


@command.command()
def staffing() -> None:
    """Show how many people the queues need, and what would lighten the work."""
    _print(_STAFFING, "The four weeks before today have no run from LangSmith to go by.")


@command.command("next")
@click.option(
    "--hours", type=NumberRange(0, 10_000, min_open=True), required=True, help="People's time."
)
@click.option("--queue", help="For runs that no route takes. Default: the first triage queue.")
@click.option("--yes", is_flag=True, help="Queue them without asking.")
def next_hours(hours: float, queue: str | None, yes: bool) -> None:
    """Show the runs most worth that much review, as of the last run, and offer to queue them."""
    from goldgate.cli.next_hours import print_plan
    from goldgate.queues.routing import Request, apply_routing

    with _open_project() as project:
        request = Request.of(project.policy, hours, queue)
        if not (n_runs := print_plan(project, request)):
            return
        is_asked = project.policy.write and sys.stdin.isatty()
        if not (yes or (is_asked and click.confirm(f"Queue {n_runs} runs?"))):
            needed = "--yes" if project.policy.write else "write: true and --yes"
            click.echo(f"Nothing was queued. With {needed}, {n_runs} runs would be.")
            return
        _require_write(project)
        job = "queue_next"
        n_added = _recorded(project, job, lambda: sum(apply_routing(project, request).values()))
        click.echo(f"Queued {n_added} runs.")


@command.command()
def checks() -> None:
    """Show how each reviewer did on known answers and spot checks, as of the last run."""
    _print(
        _CHECKS,
        "No check has been answered. They come from queues with route: [known_answer] "
        "or route: [second_opinion].",
    )


@command.command()
@click.argument("rule")
def pause(rule: str) -> None:
    """Turn off a LangSmith rule, given by name or id."""
    _switch(rule, is_enabled=False)


@command.command()
@click.argument("rule")
def resume(rule: str) -> None:
    """Turn a LangSmith rule on again."""
    _switch(rule, is_enabled=True)


@command.command()
@click.argument("queue")
@click.option("--rule", help="Only items that this rule added.")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="Only that day's.")
@click.option(
    "--keep", type=NumberRange(0, 1), default=0.1, show_default=True, help="The share to keep."
)
@click.option("--yes", is_flag=True, help="Remove them without asking.")
def drain(queue: str, rule: str | None, day: datetime | None, keep: float, yes: bool) -> None:
    """Remove unreviewed items from QUEUE, and keep a representative sample.

    Items that someone has opened, answered or added by hand always stay.
    """
    from goldgate.cli.output import print_table
    from goldgate.queues.draining import apply_drain, plan_drain

    with _open_project() as project:
        plan = plan_drain(project, queue, keep, rule, day.date() if day else None)
        if not plan.doomed:
            click.echo("There is nothing to remove.")
            return
        groups = Counter((item["source"], item["category"]) for item in plan.items)
        kept = Counter((i["source"], i["category"]) for i in plan.items if i["is_kept"])
        rows = ((*group, count - kept[group], kept[group]) for group, count in groups.items())
        print_table(("source", "category", "remove", "keep"), rows)
        click.echo(
            "Items that someone has opened, answered or added by hand stay, and are not shown."
        )
        if yes or sys.stdin.isatty():
            _require_write(project)
        if not (yes or (sys.stdin.isatty() and click.confirm(f"Remove {len(plan.doomed)} items?"))):
            click.echo(f"Nothing was removed. With --yes, {len(plan.doomed)} items would be.")
            return
        n_removed = _recorded(project, "queue_drain", lambda: apply_drain(project, plan))
        click.echo(f"Removed {n_removed} items.")


def _switch(name: str, *, is_enabled: bool) -> None:
    from goldgate.api.rules import set_enabled
    from goldgate.queues.draining import find_rule

    with _open_project() as project:
        rule = find_rule(project, name)
        if rule["is_enabled"] != is_enabled:
            _require_write(project)
            job = "queue_resume" if is_enabled else "queue_pause"
            _recorded(project, job, lambda: set_enabled(project.api, rule, is_enabled))
    click.echo(f"The rule {rule['display_name']!r} is {'running' if is_enabled else 'paused'}.")
    if not is_enabled and any(map(rule.get, _OTHER_ACTIONS)):
        click.echo("Its evaluators, webhooks and other actions are paused with it.")


def _recorded(project: "Project", name: str, work: Callable[[], object]) -> object:
    from goldgate.cli.running import run_command

    return run_command(project, name, work)[0]


def _print(query: str, if_empty: str) -> None:
    from goldgate.cli.output import print_table
    from goldgate.policy import load_policy
    from goldgate.tables.warehouse import open_warehouse

    with open_warehouse(load_policy().data_dir) as warehouse:
        result = warehouse.sql(query)
        if rows := result.fetchall():
            print_table(result.columns, rows)
        else:
            click.echo(if_empty)


def _open_project() -> "Project":
    from goldgate.policy import load_policy
    from goldgate.project import Project

    return Project(load_policy())


def _require_write(project: "Project") -> None:
    if not project.policy.write:
        raise UsageError("This changes LangSmith, and the policy has write: false. Set it to true.")
