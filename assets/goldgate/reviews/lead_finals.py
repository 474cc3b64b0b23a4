"""Remembers the finals that counted, so that they outlast their author's time as a lead."""

from goldgate.lake.loading import Counts, store
from goldgate.project import Project


def remember_lead_finals(project: Project) -> Counts:
    counted = project.tables.rows(
        "select signature as id from finals where is_by_lead "
        "and signature not in (select id from raw_lead_finals)"
    )
    return store(project.tables, "raw_lead_finals", counted)
