"""The runs behind the figures, packed for `lists.js`, which filters and sorts them in the page."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from duckdb import DuckDBPyConnection

from goldgate.tables.session import Row

QUERIES = Path(__file__).with_name("queries")

REASONS = {
    "waits": "Waits for",
    "fails": "People fail",
    "mode": "Failure mode",
    "split": "Reviewers split on",
    "proposed": "Someone proposes",
    "missed": "Wrongly passed",
    "flagged": "Wrongly failed",
    "broke": "Breaks",
    "audit": "Audit found",
    "open": "Open in",
}
"""The facets that say why a run is worth a look, as a list words them."""

FACETS = REASONS | {
    "status": "At the gate",
    "misjudged": "Misjudged",
    "version": "Version",
    "category": "Category",
    "segment": "Segment",
    "week": "Week of",
    "sampled": "Sampled and reviewed on",
    "compared": "Sampled and judged on",
    "differs": "Differs on",
    "reviewer": "Reviewed by",
    "queued": "Queued on",
    "dataset": "In the split",
}


def rows(warehouse: DuckDBPyConnection, query: str | Path, **values: Any) -> list[Row]:
    result = warehouse.execute(
        query.read_text("utf-8") if isinstance(query, Path) else query, values
    )
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def having(**facts: object) -> str:
    """The fragment that opens the list of the runs with all those facts, on either page."""
    given = {facet: value for facet, value in facts.items() if value is not None}
    return f"#{urlencode(given or {'q': ''}, quote_via=quote)}"


@dataclass(frozen=True)
class Listed:
    """Runs in the order in which they deserve room, and how many there are in all."""

    runs: list[Row]
    n_all: int


class RunLists:
    def __init__(self, warehouse: DuckDBPyConnection) -> None:
        self._warehouse = warehouse
        query = (QUERIES / "run_facts.sql").read_text("utf-8")
        warehouse.execute(f"create temporary table facts as {query}")
        warehouse.execute((QUERIES / "numbered_facts.sql").read_text("utf-8"))
        numbered = warehouse.execute("select fact, facet, value from numbered_facts").fetchall()
        self._facts = {number: (facet, value) for number, facet, value in numbered}

    def best(self, facets: Iterable[str], most: int, most_bytes: int) -> Listed:
        """Runs with a fact of those facets, as many as fit."""
        found = rows(self._warehouse, QUERIES / "listed_runs.sql", wanted=list(facets), most=most)
        kept, known = [], set[int]()
        for run in found:
            new = set(run["facts"]) - known
            known |= new
            # Escaping can make six bytes of one, but names and ids are seldom anything but plain.
            most_bytes -= len(run["run_id"].encode()) + 24 + len(str(run["facts"]).replace(" ", ""))
            most_bytes -= sum(len(self._facts[fact][1].encode()) + 28 for fact in new)
            if most_bytes < 0:
                break
            kept.append(run)
        return Listed(kept, found[0]["n_all"] if found else 0)

    def packed(self, listed: Listed, readable: Collection[str], url: str | None) -> dict[str, Any]:
        """Each fact is spelled out once, and runs refer to it by number."""
        used = {fact for run in listed.runs for fact in run["facts"]}
        return {
            "facets": list(FACETS.items()),
            "reasons": list(REASONS),
            "facts": {fact: self._facts[fact] for fact in used},
            "runs": [
                [
                    run["run_id"],
                    run["day"],
                    int(run["has_page"]),
                    int(run["run_id"] in readable),
                    run["facts"],
                ]
                for run in listed.runs
            ],
            "url": url,
        }
