import click


@click.command("explain")
@click.argument("run_id")
def command(run_id: str) -> None:
    """Say what happened to one run, and why.

    Shows what the model said, who judged it how, who decided the reference, what redaction
    replaced, and why the gate holds it, if it does. The first few characters of RUN_ID are enough.
    """
    from goldgate.cli.explanation import explain
    from goldgate.policy import load_policy
    from goldgate.tables.warehouse import open_warehouse

    with open_warehouse(load_policy().data_dir) as warehouse:
        explain(warehouse, run_id)
