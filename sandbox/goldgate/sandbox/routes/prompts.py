"""The Prompt Hub. Whatever the owner in a path, it means this workspace."""

from typing import Any

from pydantic import Field

from goldgate.sandbox.records import ApiError, Row, find, now, v2_time
from goldgate.sandbox.routes.call import Call, Id, Params, Router
from goldgate.sandbox.routes.paging import OffsetPage
from goldgate.sandbox.store.prompts import Prompt

router = Router("/api/v1")


class RepoChange(Params):
    description: str | None = None
    readme: str | None = None
    tags: list[str] | None = None
    is_public: bool | None = None
    is_archived: bool | None = None


class NewRepo(RepoChange):
    repo_handle: str = Field(pattern=r"^[a-z][a-z0-9_-]*$")
    is_public: bool


class RepoQuery(OffsetPage):
    query: str = ""


class CommitQuery(OffsetPage):
    limit: int = Field(20, ge=1, le=100)
    tag: str | None = None


class NewCommit(Params):
    manifest: Any
    parent_commit: str | None = None
    description: str | None = None


class TagTarget(Params):
    commit_id: Id

    def commit_in(self, prompt: Prompt) -> Row:
        return find({each["id"]: each for each in prompt.commits}, self.commit_id, "Commit")


class NewTag(TagTarget):
    tag_name: str


def _prompt(call: Call, name: str) -> Prompt:
    return find(call.workspace.prompts, name, "Repo")


@router("GET /repos")
def list_repos(call: Call) -> Row:
    query = call.query(RepoQuery)
    repos = [each.wire() for each in call.workspace.prompts.values() if query.query in each.name]
    return {"repos": query.of(repos), "total": len(repos)}


@router("POST /repos")
def create_repo(call: Call) -> Row:
    body = call.body(NewRepo)
    if body.repo_handle in call.workspace.prompts:
        raise ApiError(409, f"Repo {body.repo_handle} already exists")
    prompt = Prompt(body.repo_handle, body.not_null() | {"created_at": v2_time(now())})
    call.workspace.prompts[prompt.name] = prompt
    return {"repo": prompt.wire()}


@router("GET /repos/{_owner}/{name}")
def read_repo(call: Call, name: str) -> Row:
    return {"repo": _prompt(call, name).wire()}


@router("PATCH /repos/{_owner}/{name}")
def update_repo(call: Call, name: str) -> Row:
    _prompt(call, name).settings.update(call.body(RepoChange).not_null())
    return read_repo(call, name)


@router("GET /commits/{_owner}/{name}")
def list_commits(call: Call, name: str) -> Row:
    prompt, query = _prompt(call, name), call.query(CommitQuery)
    commits = [prompt.resolve(query.tag)] if query.tag else prompt.commits[::-1]
    return {"commits": query.of(commits), "total": len(commits)}


@router("GET /commits/{_owner}/{name}/{reference}")
def read_commit(call: Call, name: str, reference: str) -> Row:
    commit = _prompt(call, name).resolve(reference)
    fields = ("commit_hash", "manifest", "description")
    return {"examples": []} | {field: commit[field] for field in fields if field in commit}


@router("POST /commits/{_owner}/{name}", status=201)
def create_commit(call: Call, name: str) -> Row:
    prompt, body = _prompt(call, name), call.body(NewCommit)
    if prompt.commits:
        latest = prompt.commits[-1]
        if not (body.parent_commit and latest["commit_hash"].startswith(body.parent_commit)):
            raise ApiError(409, "The parent commit is not the latest commit")
        if latest["manifest"] == body.manifest:
            raise ApiError(409, "Nothing to commit: prompt has not changed since latest commit")
    return {"commit": prompt.commit({"manifest": body.manifest, "description": body.description})}


@router("GET /repos/{_owner}/{name}/tags")
def list_tags(call: Call, name: str) -> list[Row]:
    return list(_prompt(call, name).tags.values())


@router("POST /repos/{_owner}/{name}/tags")
def create_tag(call: Call, name: str) -> Row:
    prompt, body = _prompt(call, name), call.body(NewTag)
    if body.tag_name in prompt.tags:
        raise ApiError(409, f"Tag {body.tag_name} already exists")
    return prompt.tag(body.tag_name, body.commit_in(prompt), v2_time(now()))


@router("GET /repos/{_owner}/{name}/tags/{tag}")
def read_tag(call: Call, name: str, tag: str) -> Row:
    return find(_prompt(call, name).tags, tag, "Tag")


@router("PATCH /repos/{_owner}/{name}/tags/{tag}")
def move_tag(call: Call, name: str, tag: str) -> Row:
    read_tag(call, name, tag)
    prompt = _prompt(call, name)
    return prompt.tag(tag, call.body(TagTarget).commit_in(prompt), v2_time(now()))


@router("DELETE /repos/{_owner}/{name}/tags/{tag}")
def delete_tag(call: Call, name: str, tag: str) -> None:
    read_tag(call, name, tag)
    del _prompt(call, name).tags[tag]


@router("GET /repos/{_owner}/{name}/tags/{tag}/history")
def tag_history(call: Call, name: str, tag: str) -> Row:
    moves = [move for move in _prompt(call, name).transitions[::-1] if move["tag_name"] == tag]
    return {"transitions": call.query(OffsetPage).of(moves), "total": len(moves)}
