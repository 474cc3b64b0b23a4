from datetime import datetime

import click

from goldgate.errors import GoldgateError, UsageError
from goldgate.orchestration.tuning import importing

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("run")
@click.option("--from", "first", type=_DAY, metavar="DAY", help="Read again from this day.")
@click.option("--to", "last", type=_DAY, metavar="DAY", help="Read through this day.")
def command(first: datetime | None, last: datetime | None) -> None:
    """Read LangSmith and any files, rebuild the tables and publish.

    With no days given, catches up from the policy's start_date through today (UTC). With either,
    reads every day in the range in full, even those already read.
    """
    from goldgate.policy import load_policy

    policy = load_policy()

    with importing():
        from goldgate.ingest.files.ahead import begin_reading
        from goldgate.ingest.ledger import today
        from goldgate.project import Project

    start, end = first.date() if first else policy.start_date, last.date() if last else today()
    if not policy.start_date <= start <= end <= today():
        raise UsageError(
            f"The days must run forwards between start_date ({policy.start_date}) and today "
            f"({today()}), not from {start} to {end}."
        )
    with Project(policy) as project:
        begin_reading(project)
        with importing():
            from goldgate.automation.daily import JOB_NAME, catch_up, day_range
            from goldgate.cli.running import keep_up, raise_failed_checks, run_job
            from goldgate.cli.summary import print_summary

        days = day_range(start, end) if first or last else catch_up(project)
        try:
            results = run_job(project, JOB_NAME, **days)
        except GoldgateError:
            keep_up(project)
            raise
        keep_up(project)
    print_summary(policy)
    raise_failed_checks(results)
