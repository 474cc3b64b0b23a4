import click


@click.command("forget")
@click.argument("ids", nargs=-1, required=True, metavar="RUN_OR_THREAD_ID...")
def command(ids: tuple[str, ...]) -> None:
    """Erase runs or threads for good, and never read them again.

    They go from the lake, the warehouse and its old files, the exports, and every version of
    Goldgate's datasets. The traces themselves are LangSmith's to delete.
    """
    from goldgate.cli.running import run_command
    from goldgate.oversight.forgetting import forget, forget_in_langsmith, still_in_prompt
    from goldgate.policy import load_policy
    from goldgate.project import Project

    policy = load_policy()

    def erase(project: Project) -> None:
        counts = forget(project, ids)
        click.echo(
            f"Erased from {policy.data_dir}: runs {counts['run']}, threads {counts['thread']}."
        )
        if policy.write:
            forget_in_langsmith(project)
            click.echo("Erased from every version of the datasets.")
        else:
            click.echo(
                "Under `write: false`, any examples stay in LangSmith until a run may write."
            )
        if shown := still_in_prompt(project):
            click.echo(
                f"Commits of the judge's prompt still show redacted text of {', '.join(shown)}. "
                "Commits cannot be deleted: delete the prompt in LangSmith to remove them."
            )

    with Project(policy) as project:
        rewritten = ["exports", "warehouse", *(["golden_dataset"] if policy.write else [])]
        run_command(project, "forget", lambda: erase(project), ["report"], covers=rewritten)
