"""The online evaluators that score a project: which prompt each runs, and what it is shown."""

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus

from goldgate.api import workspace
from goldgate.api.client import Api, Record
from goldgate.api.prompts import pages, unless
from goldgate.api.times import parse_time

LATEST = "latest"


@dataclass(frozen=True)
class Evaluator:
    name: str
    prompt: str | None
    """None if it holds its prompt itself, where no tag can reach it."""
    follows: str
    """A tag, a hash or `latest`."""
    variables: dict[str, str]
    """Its `variable_mapping`."""
    keys: tuple[str, ...]
    """The feedback keys that it writes, where LangSmith tells."""
    updated_at: datetime | None
    is_elsewhere: bool = False
    """It is attached only to other projects or to datasets."""


def evaluators(api: Api, project_id: str) -> list[Evaluator]:
    """The workspace's, and those written into the project's rules. A key may see neither."""
    found = []
    with unless(HTTPStatus.FORBIDDEN):
        for row in pages(api, "/api/v1/platform/evaluators", "evaluators"):
            found += [_standalone(row, project_id)] if row.get("llm_evaluator") else []
    with unless(HTTPStatus.FORBIDDEN):
        for rule in workspace.rules(api, project_id):
            if not rule.get("evaluator_id") and rule.get("is_enabled", True):
                found += [_in_rule(rule, each) for each in rule.get("evaluators") or ()]
    return sorted(found, key=lambda each: each.name)


def _standalone(row: Record, project_id: str) -> Evaluator:
    llm, projects = row["llm_evaluator"], {r.get("session_id") for r in row.get("run_rules") or ()}
    return Evaluator(
        row.get("name") or "",
        _handle(llm.get("prompt_repo_handle")),
        llm.get("commit_hash_or_tag") or LATEST,
        llm.get("variable_mapping") or {},
        tuple(row.get("feedback_keys") or ()),
        parse_time(row.get("updated_at")),
        is_elsewhere=bool(projects) and project_id not in projects,
    )


def _in_rule(rule: Record, evaluator: Record) -> Evaluator:
    structured = evaluator.get("structured") or {}
    prompt, _, follows = (structured.get("hub_ref") or "").partition(":")
    return Evaluator(
        rule.get("display_name") or "",
        _handle(prompt),
        follows or LATEST,
        structured.get("variable_mapping") or {},
        tuple((structured.get("schema") or {}).get("properties") or ()),
        parse_time(rule.get("updated_at")),
    )


def _handle(name: str | None) -> str | None:
    """Without its owner."""
    return name.rpartition("/")[2] if name else None
