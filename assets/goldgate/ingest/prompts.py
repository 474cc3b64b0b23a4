"""Reads when each commit of the judge's prompt went live."""

from functools import cached_property
from http import HTTPStatus

from goldgate.api.prompts import Commit, Prompts, TagMove, unless
from goldgate.lake.loading import Counts, store
from goldgate.project import Project

OWN_COMMIT_PREFIX = "Goldgate: "
"""Opens the description of each commit that Goldgate makes."""


class PromptHistory:
    """A cached reading of the prompt's commits and tags. Make a new one to see later changes."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._settings = project.policy.judge
        self.name = self._settings.prompt_name(project.policy.project)
        self.prompts = Prompts(project.api)

    @cached_property
    def production(self) -> TagMove | None:
        return self.prompts.tags(self.name).get(self._settings.production_tag)

    @cached_property
    def peoples_commits(self) -> list[Commit]:
        """Newest first."""
        return [
            commit
            for commit in self._commits
            if not commit.description.startswith(OWN_COMMIT_PREFIX)
        ]

    def timeline(self) -> list[TagMove]:
        """When each commit went live, as far as the hub can tell."""
        if not self.production:
            return [TagMove(commit.hash, commit.created_at) for commit in self.peoples_commits]
        moves = self.prompts.tag_history(self.name, self._settings.production_tag)
        is_complete = moves and moves[-1].commit_hash == self.production.commit_hash
        return moves if is_complete else [*moves, self.production]

    @cached_property
    def _commits(self) -> list[Commit]:
        return self.prompts.commits(self.name)


def read_versions(project: Project) -> Counts:
    moves = []
    # Reviews and scores are still worth reading with a key that may not read prompts.
    with unless(HTTPStatus.FORBIDDEN):
        moves = PromptHistory(project).timeline()
    records = [
        {"id": f"{hash_}@{time.isoformat()}", "commit_hash": hash_, "live_from": time}
        for hash_, time in moves
    ]
    return store(project.tables, "raw_judge_versions", records)
