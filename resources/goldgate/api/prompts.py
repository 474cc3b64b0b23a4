"""The Prompt Hub: commits of one prompt, and the tags that point at them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any
from urllib.parse import quote

from langsmith import ConflictError, Langsmith, NotFoundError

Manifest = dict[str, Any]
"""A prompt in LangChain's serialised form."""

_PAGE = 100


@dataclass(frozen=True)
class Commit:
    id: str
    hash: str
    created_at: datetime
    description: str


@dataclass(frozen=True)
class TagMove:
    """From `moved_at` on, a tag pointed at this commit."""

    commit_hash: str
    moved_at: datetime


class Prompts:
    """The workspace's own prompts.

    This uses the generated client, whose pulls are never cached: `Client.pull_prompt` would serve
    a tag's old commit for five minutes after it moved.
    """

    def __init__(self, client: Langsmith) -> None:
        self._client = client

    def pull(self, name: str, reference: str = "latest") -> Manifest | None:
        """The manifest at a hash or tag, with its model settings; None if there is none."""
        try:
            commit = self._get(_path("commits", name, reference), include="model")
        except NotFoundError:
            return None
        manifest: Manifest = commit["manifest"]
        return manifest

    def commits(self, name: str) -> list[Commit]:
        """Every commit, newest first. An unknown prompt has none."""
        return [
            Commit(
                row["id"],
                row["commit_hash"],
                _utc(row["created_at"]),
                row.get("description") or "",
            )
            for row in self._pages(_path("commits", name), "commits")
        ]

    def commit(self, name: str, manifest: Manifest, description: str) -> str:
        """Add a commit, creating the prompt if need be, and return its hash. No tag moves."""
        parent = self.commits(name)[:1]
        if not parent:
            self._create(name)
        body = {"manifest": manifest, "description": description}
        if parent:
            body["parent_commit"] = parent[0].hash
        try:
            reply = self._post(_path("commits", name), body)
        except ConflictError:
            # The same status means "nothing changed" and "someone else committed first".
            latest = self.commits(name)[0].hash
            if self.pull(name, latest) != manifest:
                raise
            return latest
        return str(reply["commit"]["commit_hash"])

    def tags(self, name: str) -> dict[str, TagMove]:
        """Where each commit tag points now."""
        try:
            rows = self._get(_path("repos", name, "tags"))
        except NotFoundError:
            return {}
        return {
            row["tag_name"]: TagMove(row["commit_hash"], _utc(row["updated_at"])) for row in rows
        }

    def tag_history(self, name: str, tag: str) -> list[TagMove]:
        """Every move of a tag that the server remembers, oldest first."""
        rows = self._pages(_path("repos", name, "tags", tag, "history"), "transitions")
        moves = [TagMove(row.get("to_commit_hash", ""), _utc(row["created_at"])) for row in rows]
        return sorted(moves, key=lambda move: move.moved_at)

    def move_tag(self, name: str, tag: str, commit_hash: str) -> None:
        """Point a tag, new or not, at a commit."""
        current = self.tags(name).get(tag)
        if current and current.commit_hash == commit_hash:
            return
        body = {"commit_id": {commit.hash: commit.id for commit in self.commits(name)}[commit_hash]}
        if current:
            self._client.patch(_path("repos", name, "tags", tag), cast_to=object, body=body)
        else:
            self._post(_path("repos", name, "tags"), body | {"tag_name": tag})

    def followers(self, name: str) -> dict[str, str]:
        """The online evaluators that use a prompt, each with the tag or hash that it follows."""
        return {
            row["name"]: llm.get("commit_hash_or_tag") or "latest"
            for row in self._pages("/api/v1/platform/evaluators", "evaluators")
            if (llm := row.get("llm_evaluator")) and llm.get("prompt_repo_handle") == name
        }

    def _create(self, name: str) -> None:
        with suppress(ConflictError):  # a prompt can exist with no commit
            self._post("/api/v1/repos", {"repo_handle": name, "is_public": False})

    def _pages(self, path: str, field: str) -> Iterator[dict[str, Any]]:
        for offset in count(step=_PAGE):
            try:
                rows = self._get(path, limit=_PAGE, offset=offset)[field] or []
            except NotFoundError:
                return
            yield from rows
            if len(rows) < _PAGE:
                return

    def _get(self, path: str, **query: str | int) -> Any:
        return self._client.get(path, cast_to=object, options={"params": query})

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        return self._client.post(path, cast_to=object, body=body)


def _path(resource: str, *parts: str) -> str:
    return f"/api/v1/{resource}/-/" + "/".join(quote(part, safe="") for part in parts)


def _utc(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
