import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from goldgate.errors import UsageError

if TYPE_CHECKING:
    import duckdb

_MOST_TABLE_ROWS = 1_000


@click.command("sql")
@click.argument("query")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
def command(query: str, form: str) -> None:
    """Query the warehouse.

    QUERY is DuckDB SQL, or - to read it from standard input. `show tables` lists the tables.
    """
    from itertools import islice

    import duckdb

    from goldgate.cli import output
    from goldgate.policy import load_policy
    from goldgate.tables.warehouse import open_warehouse

    with open_warehouse(load_policy().data_dir) as warehouse:
        try:
            result = warehouse.execute(sys.stdin.read() if query == "-" else query)
            if not result:  # Nothing but blanks and comments.
                raise UsageError('The query is empty. Try: goldgate sql "show tables"')
            names, rows = [column[0] for column in result.description], _rows(result)
            if form == "json" and len(set(names)) < len(names):
                raise UsageError("JSON needs each column to have its own name. Rename with `as`.")
            if form == "table":
                output.print_table(names, islice(rows, _MOST_TABLE_ROWS))
                if next(rows, None) is not None:
                    click.echo(
                        f"The first {_MOST_TABLE_ROWS} rows. --format csv gives all.", err=True
                    )
            else:
                {"csv": output.print_csv, "json": output.print_json}[form](names, rows)
        except duckdb.Error as error:
            raise UsageError(" ".join(str(error).split("\n\nLINE")[0].split())) from None


def _rows(result: "duckdb.DuckDBPyConnection") -> Iterator[list[Any]]:
    is_json = [str(column[1]) == "JSON" for column in result.description]
    while batch := result.fetchmany(2048):
        for row in batch:
            yield [
                json.loads(v) if parse and v else v for v, parse in zip(row, is_json, strict=True)
            ]
