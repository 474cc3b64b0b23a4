"""Tells each destination what has started and what has cleared since it last heard."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from goldgate.api.links import Links
from goldgate.errors import GoldgateError
from goldgate.lake.loading import store
from goldgate.policy.alerts import AlertKind
from goldgate.project import Project
from goldgate.services.alerts import Destination, destinations

_CONDITIONS = Path(__file__).with_name("alert_conditions.sql")
_STEP = Path(__file__).with_name("alert_step.sql")
_STATUS = "goldgate status"
# For what the report does not list.
_OWN_STEPS = {
    "score_drop": ("See whether reviewers find a fall too.", "goldgate quality"),
    "audit_findings": ("See what was found and done.", 'goldgate sql "from audit_findings"'),
    "failed_run": ("Read its error under Runs in Dagster.", "goldgate ui"),
}
_THRESHOLDS = {"backlog_items", "backlog_age_days", "open_disputes", "score_drop"}
# Categories come from traces. In a chat message they must not mention anyone, or be a link.
_MARKUP = re.compile(r"[<>@\[\]`\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|(?<=:)/")
_FALL: AlertKind = "quality_drop"
_FAILING_RUNS = """
select failing_run_ids from quality_changes where key = $key and is_headline and verdict = 'worse'
"""
_FINDINGS = frozenset(get_args(AlertKind)) - {"failed_run"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alert:
    kind: str
    subject: str
    detail: str
    links: Sequence[str] = ()


@dataclass
class Deliveries:
    sent: int = 0
    failed: int = 0


def current_alerts(project: Project) -> list[Alert]:
    thresholds = project.policy.alerts.model_dump(include=_THRESHOLDS)
    found = project.tables.rows(_CONDITIONS, **thresholds)
    return [Alert(**row) for row in found]


def next_step(project: Project, alert: Alert) -> tuple[str, str]:
    """In words, and as a command. Where the report gives a link, `status` prints that."""
    step, command = _OWN_STEPS.get(alert.kind, ("See what needs attention.", _STATUS))
    if alert.kind in _FINDINGS:
        # `attention` rests on nearly every table, and a fault in one must not silence an alert.
        with suppress(GoldgateError):
            for row in project.tables.rows(_STEP, kind=alert.kind, subject=alert.subject):
                step, command = row["next_step"], row["command"] or _STATUS
    if _plain(command) != command:  # With a name in it masked, it would not work.
        command = _STATUS
    return _plain(f"Next: {step.replace('`', '')}"), command


def report_findings(project: Project, kinds: Collection[str] = _FINDINGS) -> Deliveries:
    if not project.policy.alerts.to:
        return Deliveries()
    linked = [replace(alert, links=_links(project, alert)) for alert in current_alerts(project)]
    return _announce(project, linked, kinds)


def report_run(project: Project, job: str, run_id: str, *, has_failed: bool) -> None:
    """The error itself stays in Dagster, as it may quote a trace."""
    if project.policy.alerts.to:
        alerts = [Alert("failed_run", job, f"Dagster run {run_id} failed.")] if has_failed else []
        _announce(project, alerts, {"failed_run"}, only_subject=job)


def _announce(
    project: Project,
    alerts: Iterable[Alert],
    kinds: Collection[str],
    only_subject: str | None = None,
) -> Deliveries:
    """Whatever is not delivered stays unrecorded, so the next run tries it again."""
    watched = set(kinds) - set(project.policy.alerts.mute)
    firing = {(alert.kind, alert.subject): alert for alert in alerts if alert.kind in watched}
    deliveries = Deliveries()
    with project.exclusive("alerts"):
        project.lake.refresh()
        for destination in destinations(project.policy.alerts.to):
            told = {
                (kind, subject)
                for kind, subject in _told(project, destination)
                if kind in watched and only_subject in (None, subject)
            }
            news = sorted(told ^ firing.keys(), key=lambda topic: (topic[0] != _FALL, topic))
            for done, topic in enumerate(news):
                if not _tell(project, destination, *topic, firing.get(topic)):
                    deliveries.failed += len(news) - done
                    break
                deliveries.sent += 1
    return deliveries


def _told(project: Project, destination: Destination) -> list[tuple[str, str]]:
    query = "select kind, subject from live(raw_alerts) where is_firing and destination = $to"
    return project.tables.query(query, to=destination.id).fetchall()


def _tell(
    project: Project, destination: Destination, kind: str, subject: str, alert: Alert | None
) -> bool:
    what = kind.replace("_", " ") + ("" if alert else " cleared")
    title = _plain(f"Goldgate, {project.policy.project}: {what} ({subject})")
    lines = ["This no longer holds."]
    if alert:
        lines = [_plain(alert.detail), *next_step(project, alert), *alert.links]
    body = "\n".join(filter(None, [*lines, project.policy.alerts.link]))
    try:
        if not destination.send(title, body, is_good_news=alert is None):
            _log.warning("%s did not accept an alert. The next run tries again.", destination)
            return False
    except GoldgateError as mistake:
        _log.warning("%s", mistake)
        return False
    state = {"destination": destination.id, "kind": kind, "subject": subject}
    row = {"id": "/".join(state.values()), **state, "is_firing": alert is not None}
    store(project.tables, "raw_alerts", [row])
    return True


def _plain(text: str) -> str:
    return _MARKUP.sub("?", text)[:300]


def _links(project: Project, alert: Alert) -> list[str]:
    if not project.policy.langsmith:
        return []
    links = Links(project.api.connection, project.tracing_project["tenant_id"], project.id)
    if alert.kind == _FALL and (failing := project.tables.value(_FAILING_RUNS, key=alert.subject)):
        return [links.run(run_id) for run_id in failing]
    if alert.kind not in ("flood", "backlog"):
        return [links.project()]
    query = "select url from queue_status where queue = $name"
    return [project.tables.value(query, name=alert.subject) or links.project()]
