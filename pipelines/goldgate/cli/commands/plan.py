import click


@click.command("plan")
def command() -> None:
    """Print every write that the next run would make to LangSmith.

    Writes nothing. It compares LangSmith with the reviews that the last run read.
    """
    from importlib import import_module
    from itertools import groupby

    from goldgate.policy import load_policy
    from goldgate.project import Project
    from goldgate.tables.code import package_files

    policy = load_policy()
    with Project(policy) as project:
        if not project.tables.value("select count(*) from raw_reads"):
            click.echo("Nothing has been read yet: `goldgate run` with `write: false` does that.")
        subjects = [
            import_module(f"goldgate.{p.parent.name}.plan")
            for p in package_files("plan.py")
            if p.parent.name != "commands"
        ]
        changes = [change for subject in subjects for change in subject.pending(project)]

    changes.sort(key=lambda change: change.subject)
    for subject, of_subject in groupby(changes, key=lambda change: change.subject):
        click.secho(subject, bold=True)
        for change in of_subject:
            click.echo(f"  {change.action:<8} {change.target}  {change.reason}".rstrip())
    if not (n_writes := sum(change.is_write for change in changes)):
        click.echo("No writes are pending.")
    else:
        how = "`goldgate run` makes them" if policy.write else "none is made under `write: false`"
        click.echo(f"Pending writes: {n_writes}; {how}.")
