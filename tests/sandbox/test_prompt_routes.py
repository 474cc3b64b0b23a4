import langsmith
import pytest

from support.small_workspace import at

HISTORY = [
    {"manifest": {"v": 1}, "created_at": at(0).isoformat(), "tags": ["production"]},
    {"manifest": {"v": 2}, "created_at": at(24).isoformat(), "tags": ["production", "candidate"]},
]


@pytest.fixture
def sandbox(serve):
    return serve(prompts=[{"name": "judge", "commits": HISTORY}])


def pull(sandbox, reference):
    return sandbox.client.pull_prompt_commit(f"judge:{reference}", skip_cache=True)


def test_a_scenarios_commits_keep_their_times_and_tag_moves(sandbox):
    newer, older = sandbox.api.commits.list("judge", owner="-")
    assert (older.created_at, newer.parent_commit_hash) == (at(0), older.commit_hash)
    assert pull(sandbox, "production").manifest == {"v": 2}
    assert pull(sandbox, older.commit_hash[:8]).manifest == {"v": 1}
    history = sandbox.send("GET", "/repos/-/judge/tags/production/history").json()
    assert [move["to_commit_id"] for move in history["transitions"]] == [newer.id, older.id]
    with pytest.raises(langsmith.NotFoundError):
        sandbox.api.commits.retrieve(older.commit_hash[:7], owner="-", repo="judge")


def test_an_unchanged_manifest_or_a_stale_parent_conflicts(sandbox):
    newer, older = (each.commit_hash for each in sandbox.api.commits.list("judge", owner="-"))
    for version, parent in ((2, newer), (3, older)):
        with pytest.raises(langsmith.ConflictError):
            sandbox.api.commits.create(
                "judge", owner="-", manifest={"v": version}, parent_commit=parent
            )
    sandbox.api.commits.create("judge", owner="-", manifest={"v": 1}, parent_commit=newer)
    assert pull(sandbox, "latest").manifest == {"v": 1}
    assert pull(sandbox, "latest").commit_hash != older


def test_a_tag_moves_by_patch_only(sandbox):
    _, older = sandbox.api.commits.list("judge", owner="-")
    tags, target = "/repos/-/judge/tags", {"commit_id": older.id}
    assert sandbox.send("POST", tags, json=target | {"tag_name": "production"}).status_code == 409
    sandbox.send("PATCH", f"{tags}/production", json=target)
    assert pull(sandbox, "production").manifest == {"v": 1}


def test_push_and_pull_a_langchain_prompt(sandbox):
    prompts = pytest.importorskip("langchain_core.prompts")
    for text in ("Grade {answer}", "Grade {answer} strictly"):
        template = prompts.PromptTemplate.from_template(text)
        sandbox.client.push_prompt("grader", object=template, commit_tags=[f"v{len(text)}"])
    assert sandbox.client.pull_prompt("grader:v14", skip_cache=True).template == "Grade {answer}"
    assert sandbox.client.get_prompt("grader").num_commits == 2


def test_online_evaluators_are_listed(sandbox):
    judge = {"prompt_repo_handle": "judge", "commit_hash_or_tag": "latest"}
    sandbox.api.online_evaluators.create(name="live", type="llm", llm_evaluator=judge)
    (found,) = sandbox.api.online_evaluators.list(type="llm")
    assert found.llm_evaluator.commit_hash_or_tag == "latest"
