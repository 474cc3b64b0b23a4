"""What `runs` says of a run's segments, tags, usage and tools."""

import pytest
from pydantic import ValidationError

from goldgate.policy import Policy
from support.story import PROJECT_ID, Story


def inside(story, root, **fields):
    return story.run(trace_id=root["id"], is_root=False, parent_run_ids=[root["id"]], **fields)


def test_a_run_has_its_segments_tags_usage_tools_and_link(stage):
    story = Story(segments=["tier", "contact", "absent"])
    tags = ["beta", "env:prod", "Jane Doe", "customer:jane-doe", "jane@example.org"]
    busy = story.reviewed(metadata={"tier": "free", "contact": "jane@example.org"}, tags=tags)
    for status in ("SUCCESS", "ERROR", "SUCCESS"):
        inside(story, busy, run_type="TOOL", status=status)
    for tokens in (100, 50):
        inside(story, busy, run_type="LLM", total_tokens=tokens, total_cost=tokens / 1000)
    idle = story.run()
    staged = stage(story).ingest()

    runs = {row["run_id"]: row for row in staged.rows("from runs")}
    found = runs[busy["id"]]
    assert (found["total_tokens"], found["cost_usd"]) == (150, pytest.approx(0.15))
    assert (found["n_tool_calls"], found["n_tool_errors"]) == (3, 1)
    assert (found["segments"]["tier"], found["segments"]["absent"]) == ("free", None)
    assert found["tags"][:2] == ["beta", "env:prod"]
    assert "jane" not in str(found).lower()
    assert found["url"].endswith(f"/projects/p/{PROJECT_ID}/r/{busy['id']}")
    assert (runs[idle["id"]]["n_tool_calls"], runs[idle["id"]]["total_tokens"]) == (0, None)
    # The day's summary and the payload's agree, so neither is stored as a new version.
    assert staged.ingest().column("select count(*) from raw_runs") == [2]


def test_a_segment_cannot_take_the_name_of_another_dimension():
    with pytest.raises(ValidationError, match="already sliced by 'week'"):
        Policy.model_validate(Story(segments=["week"]).policy)
