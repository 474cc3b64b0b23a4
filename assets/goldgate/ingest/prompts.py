"""Reads when each commit of each judge's prompt went live."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus

import pyarrow as pa

from goldgate.api.client import Api
from goldgate.api.evaluators import LATEST, Evaluator, evaluators
from goldgate.api.prompts import Commit, Prompts, TagMove, output_schema, unless
from goldgate.lake.loading import Counts, store, tombstone
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.session import Row, Tables

OWN_COMMIT_PREFIX = "Goldgate: "
"""Opens the description of each commit that Goldgate makes."""

_VERSIONS = "raw_judge_versions"


class PromptHistory:
    """A cached reading of a prompt's commits and tags. Make a new one to see later changes."""

    def __init__(self, api: Api, policy: Policy, name: str, online: Sequence[Evaluator]) -> None:
        self.name, self.prompts = name, Prompts(api)
        self._policy, self._settings, self._online = policy, policy.judge, online
        self.followers = [each for each in online if each.prompt == name]

    @cached_property
    def evaluator(self) -> Evaluator | None:
        """The one that runs this prompt here. One on the production tag comes first."""
        here = [each for each in self.followers if not each.is_elsewhere]
        tag = self._settings.production_tag
        return min(here, key=lambda each: each.follows != tag, default=None)

    @property
    def follows(self) -> str | None:
        """The hash or tag that really runs, if that is not the production tag."""
        follows = self.evaluator.follows if self.evaluator else None
        return None if follows == self._settings.production_tag else follows

    @cached_property
    def production(self) -> TagMove | None:
        return self._tags.get(self._settings.production_tag)

    @cached_property
    def live_commit(self) -> str | None:
        if self.production and not self.follows:
            return self.production.commit_hash
        return next((move.commit_hash for move in reversed(self.timeline())), None)

    @cached_property
    def peoples_commits(self) -> list[Commit]:
        """Newest first."""
        return [each for each in self.commits if not each.description.startswith(OWN_COMMIT_PREFIX)]

    @cached_property
    def commits(self) -> list[Commit]:
        return self.prompts.commits(self.name)

    def timeline(self) -> list[TagMove]:
        """When each commit went live, oldest first, as far as the hub can tell."""
        tag = self.follows or self._settings.production_tag
        if now := self._tags.get(tag):
            moves = self.prompts.tag_history(self.name, tag)
            return moves if moves and moves[-1].commit_hash == now.commit_hash else [*moves, now]
        commits = self.peoples_commits
        if self.follows:
            commits = [c for c in self.commits if tag == LATEST or c.hash.startswith(tag)]
        return [TagMove(commit.hash, commit.created_at) for commit in reversed(commits)]

    def why_the_tag_is_idle(self) -> str | None:
        """Why moving the production tag would not change the judge that scores the project."""
        tag = self._settings.production_tag
        advice = f"Have it follow {self.name}:{tag}."
        if self.evaluator:
            said = f"The evaluator {self.evaluator.name!r} follows {self.follows!r}. {advice}"
            return said if self.follows else None
        keys = self._policy.judge_prompts.get(self.name, ())
        written = {self._policy.rubric[key].judge.key or key for key in keys}
        for other in self._online:
            if not (other.prompt or other.is_elsewhere) and written.intersection(other.keys):
                return f"The evaluator {other.name!r} holds a prompt of its own. {advice}"
        return None

    @cached_property
    def _tags(self) -> dict[str, TagMove]:
        return self.prompts.tags(self.name)


def read_versions(project: Project) -> Counts:
    api, policy, tables = project.api, project.policy, project.tables
    online, stored = evaluators(api, project.id), tables.rows(f"from live({_VERSIONS})")
    records, stale = list[Row](), list[str]()
    running = (each.prompt for each in online if each.prompt and not each.is_elsewhere)
    for name in dict.fromkeys([*policy.judge_prompts, *running]):
        # Reviews and scores are still worth reading with a key that may not read prompts.
        with unless(HTTPStatus.FORBIDDEN):
            history = PromptHistory(api, policy, name, online)
            hashes = {commit.hash for commit in history.commits}
            # The first release had one prompt, and did not store its name.
            own = [
                row | {"prompt": name}
                for row in stored
                if row["prompt"] == name or (not row["prompt"] and row["commit_hash"] in hashes)
            ]
            current, outdated = _periods(history, own)
            records += _with_fields(history, current)
            stale += outdated
    tombstone(tables, _VERSIONS, stale)
    return store(tables, _VERSIONS, records)


def _periods(history: PromptHistory, stored: list[Row]) -> tuple[list[Row], list[str]]:
    """The rows to keep, and the ids of those to drop.

    What was stored while the evaluator followed something else stands until it was switched.
    """
    moves, others = history.timeline(), [r for r in stored if r["follows"] != history.follows]
    outdated = []
    if others:
        last = max(row["live_from"] for row in others)
        edited_at = history.evaluator and history.evaluator.updated_at
        since = (row["live_from"] for row in stored if row["live_from"] > last)
        switched = min(since, default=edited_at or datetime.now(UTC))
        then = [TagMove(hash_, switched) for hash_, time in moves if time <= switched]
        moves = [*then[-1:], *(move for move in moves if move.moved_at > switched)]
        outdated = [row["id"] for row in others if row["live_from"] >= switched]
    rows = {row["live_from"]: row for row in stored if row["id"] not in outdated}
    for hash_, time in moves:
        if rows.get(time, {}).get("commit_hash") != hash_:
            rows[time] = {"id": f"{history.name}:{hash_}@{time.isoformat()}", "live_from": time}
            rows[time] |= {"prompt": history.name, "commit_hash": hash_, "follows": history.follows}
    return list(rows.values()), outdated


def _with_fields(history: PromptHistory, rows: list[Row]) -> list[Row]:
    """Each commit is pulled once, to see which keys it scores."""
    known = {"": list[str]()} | {
        r["commit_hash"]: r["fields"] for r in rows if r.get("fields") is not None
    }
    for hash_ in {row["commit_hash"] for row in rows} - known.keys():
        schema = output_schema(history.prompts.pull(history.name, hash_) or {}) or {}
        known[hash_] = list(schema.get("properties") or ())
    return [row | {"fields": known[row["commit_hash"]]} for row in rows]


def judge_keys(_: pa.Table, tables: Tables) -> Iterator[Row]:
    policy = tables.policy
    for prompt, keys in policy.judge_prompts.items():
        for key in keys:
            scores = policy.rubric[key].judge
            yield {
                "key": key,
                "prompt": prompt,
                "field": scores.key or key,
                "is_named": bool(scores.prompt) or key in policy.judge.keys,
                "is_default": prompt == policy.judge.prompt_name(policy.project),
            }
