import click

from goldgate.cli.options import NumberRange


@click.command("quality")
@click.option("--by", metavar="DIMENSION", help="week, category or a segment. Default: version.")
@click.option(
    "--compare", nargs=2, metavar="A B", help="Set version B against A, and exit 1 if B is worse."
)
@click.option(
    "--margin",
    type=NumberRange(0, 1, max_open=True),
    help="With --compare, also exit 1 until a fall larger than this, such as 0.05, is ruled out.",
)
def command(by: str | None, compare: tuple[str, str] | None, margin: float | None) -> None:
    """Show the pass rate that reviewers would give, and what has changed, as of the last run."""
    from goldgate.cli.quality import print_comparison, print_quality
    from goldgate.policy import load_policy
    from goldgate.tables.warehouse import open_warehouse

    if (compare and by) or (margin is not None and not compare):
        raise click.UsageError("--margin goes with --compare, and --by without it.")
    with open_warehouse(load_policy().data_dir) as warehouse:
        if not compare:
            print_quality(warehouse, by)
        elif not print_comparison(warehouse, *compare, margin):
            raise SystemExit(1)
