"""Finds out who set each final, where its feedback names no author."""

from datetime import UTC, datetime
from pathlib import Path

from goldgate.api.items import item_finals
from goldgate.lake.loading import Counts, load
from goldgate.project import Project

_UNATTRIBUTED = Path(__file__).with_name("queries") / "unattributed_finals.sql"


def read_final_authors(project: Project) -> Counts:
    """One request an item, and only where a final with no author is new to us."""
    read_at = datetime.now(UTC)
    pages = item_finals(project.api, project.tables.query(_UNATTRIBUTED).fetchall())
    stamped = ([{**item, "read_at": read_at} for item in page] for page in pages)
    return load(project.tables, "raw_item_finals", stamped)
