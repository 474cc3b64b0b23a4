"""Renders the two pages from the warehouse, so neither can show what an analyst could not read.

`report.html` holds figures, names and links. Only `conversations.html` holds redacted text.
"""

import shlex
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2
from duckdb import DuckDBPyConnection
from markupsafe import Markup

from goldgate.project import Project
from goldgate.report import conversations
from goldgate.report.charts import Timeline
from goldgate.report.run_lists import QUERIES, Listed, having, list_runs, rows
from goldgate.tables.atomic import replacing
from goldgate.tables.limits import within_limits
from goldgate.tables.warehouse import PAGES, PAGES_LOCK, open_warehouse

SIMULATED = ".simulated"
"""A file of this name beside the data folder marks all in it as simulated."""

MOST_RUNS, MOST_LIST_BYTES = 10_000, 2_000_000
MOST_CONVERSATIONS, MOST_CONVERSATION_BYTES = 1_000, 4_000_000

_TEMPLATES = Path(__file__).with_name("templates")
_DAYS_WITHOUT_A_YEAR = 300


def write_report(project: Project) -> Path:
    """Writes both pages, and returns the report's path."""
    data_dir = project.policy.data_dir
    with (
        project.exclusive(PAGES_LOCK),
        within_limits(project.policy, "Writing the report"),
        open_warehouse(data_dir) as warehouse,
    ):
        warehouse.execute(f"set memory_limit = '{project.policy.memory_gb}GB'")
        pages = render(warehouse, is_simulated=(data_dir.parent / SIMULATED).exists())
        for name, page in zip(PAGES, pages, strict=True):
            with replacing(data_dir / name, has_lock=True) as draft:
                draft.write_text(page, "utf-8")
    return data_dir / PAGES[0]


def render(warehouse: DuckDBPyConnection, *, is_simulated: bool = False) -> tuple[str, str]:
    """Each file in `queries/figures/` is a list of rows in the report, under the file's name."""
    warehouse.execute((QUERIES / "cells.sql").read_text("utf-8"))
    figures: dict[str, Any] = {
        query.stem: rows(warehouse, query) for query in (QUERIES / "figures").glob("*.sql")
    }
    [overview] = figures.pop("overview")
    # The stand-in for LangSmith has no pages to link to.
    url = None if is_simulated else overview["url"]
    both = {
        "overview": overview,
        "url": url,
        "is_simulated": is_simulated,
        "now": datetime.now(UTC),
    }

    at_issue, listed = list_runs(warehouse, MOST_CONVERSATIONS, MOST_RUNS, MOST_LIST_BYTES)
    texts, pages = _fitting(warehouse, at_issue), _templates()
    readable = replace(at_issue, runs=at_issue.runs[: len(texts)])
    report = pages.get_template("report.html").render(
        both | figures, listed=listed, packed=listed.packed(texts, url)
    )
    reading = pages.get_template("conversations.html").render(
        both, listed=readable, packed=readable.packed((), url), texts=texts
    )
    return report, reading


def _fitting(warehouse: DuckDBPyConnection, listed: Listed) -> dict[str, Markup]:
    """The first conversations, laid out, as far as there is room."""
    template, room = _templates().get_template("conversation.html"), MOST_CONVERSATION_BYTES
    texts = {}
    for conversation in conversations.read(warehouse, [run["run_id"] for run in listed.runs]):
        text = template.render(conversation)
        if (room := room - len(text.encode())) < 0:
            break
        texts[conversation["run_id"]] = Markup(text)
    return texts


@cache
def _templates() -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # Folding constants takes longer than it saves.
    )
    script, style = ((_TEMPLATES / name).read_text("utf-8") for name in ("lists.js", "pages.css"))
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    pages.filters |= {
        "shown": _shown,
        "day": _day,
        "percent_of": _percent_of,
        "shell_word": shlex.quote,
    }
    pages.globals |= {
        "having": having,
        "Timeline": Timeline,
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    return pages


def _shown(number: float | None, form: str = ",.0f") -> str:
    return "n/a" if number is None else format(number, form)


def _percent_of(value: float, top: float) -> float:
    return round(100 * min(max(value / top, 0), 1), 1) if top else 0


def _day(day: date) -> str:
    is_recent = datetime.now(UTC).toordinal() - day.toordinal() < _DAYS_WITHOUT_A_YEAR
    return f"{day.day} {day:%B}" if is_recent else f"{day.day} {day:%B %Y}"
