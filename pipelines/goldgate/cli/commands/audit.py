import sys

import click

from goldgate.errors import GoldgateError

_DONE = {"restore": "restored", "quarantine": "moved to quarantine"}


@click.command("audit", short_help="Check the dataset against fresh feedback, and repair it.")
@click.option("--yes", is_flag=True, help="Confirm removals that the guard has stopped.")
def command(yes: bool) -> None:
    """Check every live example against freshly read feedback, and repair the dataset.

    An edited example is restored. One with no approval is copied to the quarantine dataset and
    removed. Exits 1 while findings stand unrepaired, as they do under `write: false`.
    """
    from goldgate.policy import load_policy

    policy = load_policy()

    from goldgate.automation.audit import JOB_NAME
    from goldgate.cli.running import raise_failed_checks, run_job
    from goldgate.project import Project

    with Project(policy) as project:
        while True:
            results = run_job(project, JOB_NAME, options=["confirm_removals"] if yes else [])
            findings = project.tables.rows("from audit_findings order by kind, example_id")
            for each in findings:
                outcome = _DONE[each["action"]] if each["is_repaired"] else "not repaired"
                click.echo(f"{each['kind']:<19} {each['example_id']}  {outcome}")
            leaving = {
                each["example_id"]
                for each in findings
                if each["needs_confirmation"] and each["action"] == "quarantine"
            }
            question = f"Move {len(leaving)} examples to quarantine?"
            if not (yes := bool(leaving) and sys.stdin.isatty() and click.confirm(question)):
                break

    if removed := "exports" in results and results["exports"].metadata.get("removed"):
        click.echo(f"Examples removed from the exports: {removed:,}.")
    standing = sum(not each["is_repaired"] for each in findings)
    raise_failed_checks({name: results[name] for name in results if leaving or name == "exports"})
    if standing:
        fix = "Run again." if policy.write else "Set `write: true` to have them repaired."
        raise GoldgateError(f"Findings not repaired: {standing}. {fix}")
    if findings:
        click.echo(f"Findings: {len(findings)}, all repaired.")
    elif checked := results["dataset_audit"].metadata.get("checked"):
        click.echo(f"Examples checked: {checked:,}. No findings.")
    elif not removed:
        click.echo("There was nothing to audit, as LangSmith held no published example.")
