"""The doctor's checks that need no LangSmith: of files, and of what the last run read."""

from collections.abc import Iterator

from goldgate.ingest.files.layout import folded
from goldgate.onboarding.effects import approvals, has_run, unused_feedback
from goldgate.onboarding.findings import Finding, Notes, findings_of
from goldgate.onboarding.readings import Readings
from goldgate.project import Project

_RATERS_NAMED = 12


def examine_stored(project: Project) -> Iterator[Finding]:
    stored = _Stored(project)
    yield from findings_of([stored.files])
    if has_run(project):
        yield from findings_of([stored.feedback, stored.judges, stored.approvals])


class _Stored:
    def __init__(self, project: Project) -> None:
        self.project, self.policy = project, project.policy
        self.readings = Readings(project.policy)

    def files(self) -> Notes:
        for file in self.policy.files:
            # Only a policy with files waits for pandas.
            from goldgate.ingest.files.ratings import UNNAMED, judges_in

            read = self.readings.of(file)
            kinds = read.ratings.groupby("rater")["kind"].first()
            people = [name for name in kinds.index[kinds == "reviewer"] if name != UNNAMED]
            by = f", by {', '.join(people)}" if 0 < len(people) <= _RATERS_NAMED else ""
            n_ratings = read.ratings[["score", "value"]].notna().any(axis="columns").sum()
            yield "ok", f"{file.name} has {n_ratings:,} ratings{by}."
            if absent := judges_in(read.layout, file) - set(map(folded, kinds.index)):
                yield "warning", f"It has no rating by these `judges`: {', '.join(sorted(absent))}."
            if faults := list(read.faults["fault"]):
                yield "warning", f"{len(faults):,} more cannot be read, such as {faults[0]}."

    def feedback(self) -> Notes:
        unused = unused_feedback(self.project, self.readings)
        yield from (("warning", line) for line in unused)
        if not unused:
            yield "ok", "No feedback is unused for want of a setting."

    def judges(self) -> Notes:
        tables = self.project.tables
        for row in tables.rows("from unmeasured_judges where is_expected"):
            yield "warning", "{key!r} is not measured. {cause} {next_step}".format_map(row)
        for row in tables.rows("select distinct key from judge_agreement where looks_reversed"):
            yield "warning", f"The judge of {row['key']!r} looks reversed. Swap its min and max."

    def approvals(self) -> Notes:
        is_kept, words = approvals(self.project)
        yield "ok" if is_kept else "warning", words
