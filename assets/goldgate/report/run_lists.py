"""The runs behind the figures, packed for `lists.js`, which filters and sorts them in the page."""

from collections.abc import Collection, Mapping, Sequence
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

_AT_ISSUE = ["waits", "fails", "mode", "split", "proposed", "missed", "flagged"]
# The rest may have as many values as there are runs, and would crowd these out.
_SHARE_ROOM = [facet for facet in FACETS if facet not in ("category", "segment", "queued")]
# The more of the newest runs are shortlisted, the fewer facts need older ones.
_NEWEST_PER_PLACE = 1.5
_SHORTLIST = """
    create temporary table shortlist as
    select run_id from listable_runs order by start_time desc, run_id limit $most
"""
_COUNTS = """
    select count(distinct run_id), (select count(*) from listable_runs)
    from own_facts where list_contains($wanted, facet)
"""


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
    facts: Mapping[int, tuple[str, str]]

    def packed(self, readable: Collection[str], url: str | None) -> dict[str, Any]:
        """Each fact is spelled out once, and runs refer to it by number."""
        used = {fact for run in self.runs for fact in run["facts"]}
        return {
            "facets": list(FACETS.items()),
            "reasons": list(REASONS),
            "facts": {fact: self.facts[fact] for fact in used},
            "runs": [
                [
                    run["run_id"],
                    run["day"],
                    int(run["has_page"]),
                    int(run["run_id"] in readable),
                    run["facts"],
                ]
                for run in self.runs
            ],
            "url": url,
        }


def list_runs(
    warehouse: DuckDBPyConnection, most_at_issue: int, most: int, most_bytes: int
) -> tuple[Listed, Listed]:
    """The runs that are disputed, failed or misjudged, and those of any kind, as many as fit."""
    warehouse.execute(_sql("run_facts"))
    [(n_at_issue, n_all)] = warehouse.execute(_COUNTS, {"wanted": _AT_ISSUE}).fetchall()
    at_issue = {"wanted": _AT_ISSUE, "most": most_at_issue}
    any_kind = {"wanted": _SHARE_ROOM, "most": most}

    n_newest = round(_NEWEST_PER_PLACE * max(most_at_issue, most))
    warehouse.execute(_SHORTLIST, {"most": n_newest})
    warehouse.execute(_sql("numbered_facts"))
    if n_all > n_newest:
        added = [_add_older(warehouse, choice) for choice in (at_issue, any_kind)]
        if any(added):
            warehouse.execute(_sql("numbered_facts"))

    numbered = warehouse.execute("select fact, facet, value from numbered_facts").fetchall()
    facts = {number: (facet, value) for number, facet, value in numbered}

    def listed(choice: Row, n_runs: int) -> Listed:
        found = rows(warehouse, _sql("listed_runs"), **choice)
        return Listed(found[: _n_fitting(found, facts, most_bytes)], n_runs, facts)

    return listed(at_issue, n_at_issue), listed(any_kind, n_all)


def _add_older(warehouse: DuckDBPyConnection, choice: Row) -> int:
    """Puts on the shortlist the older runs that may deserve room, and counts them."""
    warehouse.execute(_sql("underserved_facts"), choice)
    [(n_added,)] = warehouse.execute(_sql("older_runs")).fetchall()
    return int(n_added)


def _n_fitting(runs: Sequence[Row], facts: Mapping[int, tuple[str, str]], room: int) -> int:
    widths, known = {fact: len(f"{fact},") for fact in facts}, set[int]()
    for at, run in enumerate(runs):
        # Escaping can make six bytes of one, but names and ids are seldom anything but plain.
        room -= len(run["run_id"].encode()) + 25 + sum(map(widths.__getitem__, run["facts"]))
        if not known.issuperset(run["facts"]):
            room -= sum(len(facts[new][1].encode()) + 28 for new in set(run["facts"]) - known)
            known.update(run["facts"])
        if room < 0:
            return at
    return len(runs)


def _sql(name: str) -> str:
    return (QUERIES / f"{name}.sql").read_text("utf-8")
