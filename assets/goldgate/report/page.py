"""Renders `report.html`. It holds figures, names and links, and no trace content."""

from datetime import UTC, datetime
from pathlib import Path

import jinja2
from altair.utils.schemapi import debug_mode

from goldgate.api.links import Links
from goldgate.project import Project
from goldgate.report import charts
from goldgate.tables.atomic import replacing

FILE_NAME = "report.html"
_HERE = Path(__file__).parent


def write_report(project: Project) -> Path:
    path = project.policy.data_dir / FILE_NAME
    with project.exclusive("report"), replacing(path, has_lock=True) as draft:
        draft.write_text(render(project), "utf-8")
    return path


def render(project: Project) -> str:
    """Each file in `queries/` is a list of rows in the template, under the file's name."""
    results = {
        query.stem: project.tables.rows(query) for query in (_HERE / "queries").glob("*.sql")
    }
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"svg": charts.svg, "shown": _shown}
    links = None
    if project.policy.langsmith:
        links = Links(project.api.connection, str(project.tracing_project["tenant_id"]), project.id)
    # Altair would check every piece of every chart against its schema, which takes seconds.
    with debug_mode(False):
        return pages.get_template("report.html").render(
            project=project.policy.project,
            now=datetime.now(UTC),
            charts=charts,
            links=links,
            **results,
        )


def _shown(number: float | None, form: str = ",.0f") -> str:
    return "n/a" if number is None else format(number, form)
