"""The Prompt Hub: commits of one prompt, and the tags that point at them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import quote

from goldgate.api.client import PAGE_SIZE, Api
from goldgate.api.failures import LangSmithFailure
from goldgate.errors import GoldgateError

Manifest = dict[str, Any]
"""A prompt in LangChain's serialised form."""


@dataclass(frozen=True)
class Commit:
    id: str
    hash: str
    created_at: datetime
    description: str


class TagMove(NamedTuple):
    """From `moved_at` on, a tag pointed at this commit."""

    commit_hash: str
    moved_at: datetime


class Prompts:
    """The workspace's own prompts.

    Pulls are never cached. The SDK's `pull_prompt` would serve a tag's old commit for five
    minutes after it moved.
    """

    def __init__(self, api: Api) -> None:
        self._api = api

    def pull(self, name: str, reference: str = "latest") -> Manifest | None:
        """The manifest at a hash or tag, with its model settings; None if there is none."""
        with unless(HTTPStatus.NOT_FOUND):
            commit = self._api.get(_path("commits", name, reference), include="model")
            return dict(commit["manifest"])
        return None

    def commits(self, name: str) -> list[Commit]:
        """Every commit, newest first. An unknown prompt has none."""
        return [
            Commit(
                row["id"],
                row["commit_hash"],
                _utc(row["created_at"]),
                row.get("description") or "",
            )
            for row in pages(self._api, _path("commits", name), "commits")
        ]

    def commit(self, name: str, manifest: Manifest, description: str) -> str:
        """Add a commit, creating the prompt if need be, and return its hash. No tag moves."""
        parent = self.commits(name)[:1]
        if not parent:
            self._create(name)
        body = {"manifest": manifest, "description": description}
        if parent:
            body["parent_commit"] = parent[0].hash
        with unless(HTTPStatus.CONFLICT):
            return str(self._post(_path("commits", name), body)["commit"]["commit_hash"])
        # The same status means "nothing changed" and "someone else committed first".
        latest = self.commits(name)[0].hash
        if self.pull(name, latest) != manifest:
            raise GoldgateError(f"Someone else has just committed to {name!r}. Run again.")
        return latest

    def tags(self, name: str) -> dict[str, TagMove]:
        """Where each commit tag points now."""
        with unless(HTTPStatus.NOT_FOUND):
            return {
                row["tag_name"]: TagMove(row["commit_hash"], _utc(row["updated_at"]))
                for row in self._api.get(_path("repos", name, "tags"))
            }
        return {}

    def tag_history(self, name: str, tag: str) -> list[TagMove]:
        """Every move of a tag that the server remembers, oldest first."""
        rows = pages(self._api, _path("repos", name, "tags", tag, "history"), "transitions")
        moves = [TagMove(row.get("to_commit_hash") or "", _utc(row["created_at"])) for row in rows]
        return sorted(moves, key=lambda move: move.moved_at)

    def move_tag(self, name: str, tag: str, commit_hash: str) -> None:
        """Point a tag, new or not, at a commit."""
        current = self.tags(name).get(tag)
        if current and current.commit_hash == commit_hash:
            return
        body = {"commit_id": {commit.hash: commit.id for commit in self.commits(name)}[commit_hash]}
        if not current:
            with unless(HTTPStatus.CONFLICT):  # a retry, whose first attempt made the tag
                self._post(_path("repos", name, "tags"), body | {"tag_name": tag})
                return
        self._api.request("PATCH", _path("repos", name, "tags", tag), body=body)

    def _create(self, name: str) -> None:
        with unless(HTTPStatus.CONFLICT):  # a prompt can exist with no commit
            self._post("/api/v1/repos", {"repo_handle": name, "is_public": False})

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        return self._api.request("POST", path, body=body)


def chat_node(manifest: Manifest) -> Manifest:
    """The prompt within a manifest that pipes it into its model."""
    while first := manifest.get("kwargs", {}).get("first"):
        manifest = first
    return manifest


def output_schema(manifest: Manifest) -> dict[str, Any] | None:
    kwargs = chat_node(manifest).get("kwargs", {})
    schema = kwargs.get("schema_") or kwargs.get("schema")
    return schema if isinstance(schema, dict) else None


def pages(api: Api, path: str, field: str) -> Iterator[dict[str, Any]]:
    """The rows of a listing by offset. What does not exist has none."""
    with unless(HTTPStatus.NOT_FOUND):
        for offset in count(step=PAGE_SIZE):
            rows = api.get(path, limit=PAGE_SIZE, offset=offset)[field] or []
            yield from rows
            if len(rows) < PAGE_SIZE:
                return


@contextmanager
def unless(status: HTTPStatus) -> Iterator[None]:
    """Leaves the block quietly on that status."""
    try:
        yield
    except LangSmithFailure as failure:
        if failure.status != status or failure.is_transient:
            raise


def _path(resource: str, *parts: str) -> str:
    return f"/api/v1/{resource}/-/" + "/".join(quote(part, safe="") for part in parts)


def _utc(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
