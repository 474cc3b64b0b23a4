"""Prompt repositories: a line of commits, and tags that move along it."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Self

from goldgate.sandbox.records import (
    FOUNDED,
    WORKSPACE_ID,
    ApiError,
    Row,
    first_time,
    stable_id,
    v2_time,
    without_nulls,
)

SHORTEST_HASH = 8


@dataclass
class Prompt:
    name: str
    settings: Row = field(default_factory=dict)
    commits: list[Row] = field(default_factory=list)
    """Oldest first."""
    tags: dict[str, Row] = field(default_factory=dict)
    transitions: list[Row] = field(default_factory=list)

    @classmethod
    def from_scenario(cls, row: Row) -> Self:
        """A tag named on several commits has moved from each to the next."""
        prompt = cls(row["name"])
        for given in row.get("commits") or ():
            fields = {name: value for name, value in given.items() if name != "tags"}
            commit = prompt.commit(fields)
            for tag in given.get("tags", ()):
                prompt.tag(tag, commit, commit["created_at"])
        return prompt

    @property
    def id(self) -> str:
        return stable_id("prompt", self.name)

    def commit(self, given: Row) -> Row:
        parent = self.commits[-1] if self.commits else {}
        content = ascii([self.name, parent.get("commit_hash"), given.get("manifest")])
        commit_hash, time = sha256(content.encode()).hexdigest(), first_time(given, "created_at")
        commit = {
            "id": stable_id("commit", commit_hash),
            "repo_id": self.id,
            "commit_hash": commit_hash,
            "parent_id": parent.get("id"),
            "parent_commit_hash": parent.get("commit_hash"),
            "manifest": {},
            "example_run_ids": [],
            "num_downloads": 0,
            "num_views": 0,
            **given,
            "created_at": v2_time(time),
            "updated_at": v2_time(time),
        }
        self.commits.append(without_nulls(commit))
        return self.commits[-1]

    def tag(self, name: str, commit: Row, time: str) -> Row:
        old = self.tags.get(name, {})
        shared = {"repo_id": self.id, "tag_name": name}
        self.tags[name] = shared | {
            "id": stable_id("tag", self.name, name),
            "commit_id": commit["id"],
            "commit_hash": commit["commit_hash"],
            "created_at": old.get("created_at", time),
            "updated_at": time,
        }
        move = {
            "id": stable_id("move", self.name, len(self.transitions)),
            "created_at": time,
            "from_commit_id": old.get("commit_id"),
            "from_commit_hash": old.get("commit_hash"),
            "to_commit_id": commit["id"],
            "to_commit_hash": commit["commit_hash"],
        }
        self.transitions.append(shared | without_nulls(move))
        return self.tags[name]

    def resolve(self, reference: str) -> Row:
        """The commit that `latest`, a tag or the start of a hash names."""
        if reference == "latest" and self.commits:
            return self.commits[-1]
        prefix = self.tags.get(reference, {}).get("commit_hash", reference)
        for commit in self.commits:
            if len(prefix) >= SHORTEST_HASH and commit["commit_hash"].startswith(prefix):
                return commit
        raise ApiError(404, f"Commit {reference} not found")

    def wire(self) -> Row:
        latest = self.commits[-1] if self.commits else {}
        return {
            "id": self.id,
            "tenant_id": WORKSPACE_ID,
            "repo_handle": self.name,
            "full_name": self.name,
            "owner": None,
            "repo_type": "prompt",
            "is_public": False,
            "is_archived": False,
            "tags": [],
            "created_at": FOUNDED,
            "updated_at": latest.get("created_at", FOUNDED),
            "last_commit_hash": latest.get("commit_hash"),
            "commit_tags": list(self.tags),
            "num_commits": len(self.commits),
            **dict.fromkeys(("num_likes", "num_downloads", "num_views"), 0),
            **self.settings,
        }
