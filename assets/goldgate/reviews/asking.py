"""Remembers when each key was first asked, so that a rubric can grow without voiding reviews."""

from goldgate.lake.loading import Counts, store
from goldgate.project import Project

_ASKED = """
    select md5(to_json([key, queue_id])) as id, *
    from (
        select key, null as queue_id, value ->> 'description' as wording
        from json_each(setting('rubric'))
        union all
        select key, queue_id, null from queue_questions
    )
"""


def remember_asked_keys(project: Project) -> Counts:
    return store(project.tables, "raw_asked_keys", project.tables.rows(_ASKED))
