"""Tells the story of one run from the warehouse."""

import json
from pathlib import Path
from typing import Any

import duckdb

from goldgate.cli.output import console, print_table, shown
from goldgate.errors import GoldgateError, UsageError

_QUERIES = Path(__file__).with_name("queries")
_SECTIONS = {
    "Reviews": "explain_reviews.sql",
    "Feedback": "explain_feedback.sql",
    "Verdicts": "explain_verdicts.sql",
    "Proposed corrections": "explain_proposals.sql",
    "Replaced by redaction": "explain_redactions.sql",
}


def explain(warehouse: duckdb.DuckDBPyConnection, typed_id: str) -> None:
    run_id = _full_id(warehouse, typed_id.strip().lower())
    names, [values] = _ask(warehouse, "explain_run.sql", run_id)
    run = dict(zip(names, values, strict=True))
    out = console()
    out.print(f"Run {run_id}", style="bold")
    for label, value in _facts(run).items():
        if value:
            out.print(f"  {label:<12}{shown(value)}", soft_wrap=True)
    for title, query in _SECTIONS.items():
        names, rows = _ask(warehouse, query, run_id)
        if rows:
            out.print(f"\n{title}", style="bold")
            print_table(names, rows)


def _facts(run: dict[str, Any]) -> dict[str, object]:
    about = {"Started": run["start_time"], "Category": run["category"]}
    if run["state"] is None:
        return about | {"Gate": "Not in any of the policy's queues, so it cannot be exported."}
    if run["is_corrected"]:
        reference = f"Corrected by {run['approver']}: {shown(_parsed(run['reference_outputs']))}"
    elif run["hold_reason"] is None:
        people = run["approver"] or " and ".join(run["reviewers"])
        reference = f"The model's own output, approved by {people}."
    else:
        reference = "None yet."
    held = f"Held as {run['hold_reason']}. {run['meaning']} {run['next_step']}"
    return about | {
        "Queues": ", ".join(run["queues"]),
        "Input": _parsed(run["inputs"]),
        "Model said": _parsed(run["outputs"]),
        "State": "{state}, with {counted_reviews} of {required_reviews} reviews".format_map(run),
        "Reference": reference,
        "Gate": held if run["hold_reason"] else f"Exported, in {', '.join(run['splits'])}.",
        "Fault": run["fault"],
        "Unsafe path": run["unsafe_reason"],
        "Same input": run["duplicate_of"],
    }


def _full_id(warehouse: duckdb.DuckDBPyConnection, start: str) -> str:
    matches = warehouse.execute(
        "select run_id from (select run_id from runs union select run_id from review_states) "
        "where starts_with(lower(run_id), $start) order by lower(run_id) != $start limit 2",
        {"start": start},
    ).fetchall()
    if not matches:
        raise GoldgateError(
            f"The warehouse has no run {start!r}. Check the id, or `goldgate run` if it is new."
        )
    if len(matches) > 1 and matches[0][0].lower() != start:
        raise UsageError(f"Several runs begin with {start!r}. Give more of the id.")
    return str(matches[0][0])


def _ask(
    warehouse: duckdb.DuckDBPyConnection, query: str, run_id: str
) -> tuple[list[str], list[Any]]:
    result = warehouse.execute((_QUERIES / query).read_text("utf-8"), {"run_id": run_id})
    return [column[0] for column in result.description], result.fetchall()


def _parsed(content: str | None) -> object:
    return json.loads(content or "null")
