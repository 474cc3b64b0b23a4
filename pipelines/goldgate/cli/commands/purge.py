from dataclasses import astuple

import click


@click.command("purge")
@click.option("--yes", is_flag=True, help="Erase them. Without it, they are only listed.")
def command(yes: bool) -> None:
    """Erase from earlier dataset versions what redaction now finds.

    Lists the dataset versions and judge commits that were written before an upgrade or a stricter
    policy, and hold personal data. With --yes, those examples are erased from every version. One
    that is still in use returns, redacted and in the same splits, under a new id.
    """
    from goldgate.cli.output import print_table, say
    from goldgate.cli.running import run_command
    from goldgate.oversight.exposure import search
    from goldgate.oversight.purging import purge
    from goldgate.policy import load_policy
    from goldgate.project import Project

    with Project(load_policy()) as project:
        if yes:
            (n_erased, found), _ = run_command(project, "purge", lambda: purge(project))
        else:
            n_erased, found = 0, search(project)
    if n_erased:
        say(f"Examples erased from every version: {n_erased}. Any in use have new ids.")
        say("Record a new baseline for `compare`, which pairs examples by id.")
    if found.exposures:
        print_table(
            ("place", "name", "version", "examples", "kinds"), map(astuple, found.exposures)
        )
    else:
        say("No dataset version or judge commit holds what redaction now finds.")
    if any(each.place == "prompt" for each in found.exposures):
        say("Commits cannot be deleted: delete the prompt in LangSmith to remove them.")
    if n_left := sum(map(len, found.examples.values())):
        if yes:
            raise click.ClickException(f"{n_left} examples still hold something. Run it again.")
        say(f"Nothing was changed. With --yes, {n_left} examples would be erased.")
        say("Any that are in use would return, redacted, under new ids in the newest version.")
        if found.older_tags:
            say(f"These tags would lose any that they hold: {', '.join(found.older_tags)}.")
