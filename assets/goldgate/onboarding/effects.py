"""What the policy, as it stands now, does with what has already been read."""

from collections import Counter

from goldgate.onboarding.readings import Readings
from goldgate.project import Project
from goldgate.tables.warehouse import FILE_NAME, open_warehouse

_WITHOUT_REVIEWS = """
    select list(source_run_id) from examples
    where source_run_id not in (select run_id from review_states where hold_reason is null)
"""


def has_run(project: Project) -> bool:
    return (project.policy.data_dir / FILE_NAME).exists()


def approvals(project: Project) -> tuple[bool, str]:
    """Whether every example of the last run still stands, and the same in words."""
    with open_warehouse(project.policy.data_dir) as warehouse:
        before = {run for (run,) in warehouse.sql("select source_run_id from examples").fetchall()}
    held = dict(project.tables.query("select run_id, hold_reason from review_states").fetchall())
    n_before = len(before)
    # Adopted and kept examples stand without their runs' reviews.
    before -= set(project.tables.value(_WITHOUT_REVIEWS) or ())
    lost = Counter(filter(None, (held.get(run, "no longer in review") for run in before)))
    gained = sum(reason is None and run not in before for run, reason in held.items())
    more = f" It approves {gained:,} more." if gained else ""
    if not lost:
        return True, f"The policy keeps all {n_before:,} examples of the last run.{more}"
    causes = ", ".join(f"{count:,} {reason}" for reason, count in lost.most_common())
    return False, (
        f"The policy withdraws {lost.total():,} of the last run's {n_before:,} examples: "
        f"{causes}.{more}"
    )


def unused_feedback(project: Project, readings: Readings | None = None) -> list[str]:
    """A line for each key and cause that an edit of the policy would mend."""
    rows = project.tables.rows(
        "from feedback_usage where policy_line is not null order by n_rows desc, key"
    )
    if any(row["source"] == "file" for row in rows):
        # The lake has the last run's reading. Since then a column may have been given another use.
        keys = (readings or Readings(project.policy)).keys()
        rows = [row for row in rows if row["source"] != "file" or row["key"] in keys]
    line = "{n_rows:,} rows under {key!r} ({source}) are unused. {meaning} Add: {policy_line}"
    return list(map(line.format_map, rows))
