"""The SQL that turns a batch of JSON records into a lake table's columns."""

from typing import Any

from goldgate.tables.catalog import LAKE_COLUMNS, Table
from goldgate.tables.sql import from_json, literal


def record_columns(table: Table) -> list[str]:
    ours = {*LAKE_COLUMNS, table.partition and table.partition.column}
    return [name for name in table.columns if name not in ours]


def parsing_sql(table: Table, source: str) -> str:
    """Selects a row for each record in the JSON arrays of `source.records`.

    Beside the typed columns are its `position`, and a `problem` if it does not fit them.
    """
    structure: dict[str, Any] = {}
    typed, problems = [], []
    for name in record_columns(table):
        column = table.columns[name]
        *parents, leaf = (column.path or name).split(".")
        branch = structure
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[leaf] = "json" if column.type == "json" or column.type.endswith("[]") else "text"

        given = ".".join(f'"{step}"' for step in ("record", *parents, leaf))
        typed.append(f'{_cast(given, column.type)} as "{name}"')
        if column.type not in ("text", "json"):
            unreadable = f'"{name}" is null and {given} is not null'
            if column.type == "timestamptz":
                unreadable += f" and try_cast({given} as timestamptz) is null"
            problems.append((unreadable, f"{name} is not a valid {column.type}"))
        if name == "id" or name in table.required:
            problems.append((f'"{name}" is null', f"{name} is missing"))

    if table.partition:
        typed.append(f"{table.partition.sql} as {table.partition.column}")
    cases = " ".join(f"when {test} then {literal(problem)}" for test, problem in problems)
    return f"""
        select * exclude (record), case {cases} end as problem
        from (
            select {", ".join(typed)}, record, struct_pack(piece, place) as position, observed_at
            from (
                select unnest(parsed) as record, unnest(range(len(parsed))) as place,
                    piece, observed_at
                from (select {from_json("records", [structure])} as parsed, * from {source})
            )
        )"""


def _cast(given: str, type_: str) -> str:
    cast = f"try_cast({given} as {type_})"
    if type_ == "double":
        truth = f"case {given} when 'true' then 1 when 'false' then 0 end"
        return f"case when isfinite({cast}) then {cast} else {truth} end"
    if type_ == "timestamptz":
        # Go servers write an unset time as the year 1.
        return f"case when {cast} between '2000-01-01' and '2200-01-01' then {cast} end"
    return cast
