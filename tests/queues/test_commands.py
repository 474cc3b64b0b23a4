"""`goldgate queue pause`, `resume` and `drain`."""

import pytest

from support.openapi import violations
from support.story import PROJECT_ID, Story, uid


def test_pausing_and_resuming_keep_the_rest_of_the_rule(stage):
    story = Story(write=True)
    rule = {
        "id": uid("rule"),
        "display_name": "Low score",
        "project_id": PROJECT_ID,
        "sampling_rate": 0.3,
        "filter": "eq(is_root, true)",
        "group_by": "THREAD_ID",
        "add_to_annotation_queue_id": uid("queue", "Review"),
        "extend_annotation_queue_trace_retention": False,
        "webhooks": [{"url": "http://127.0.0.1/hook", "headers": {"token": "t"}}],
    }
    judge = {"hub_ref": "judge:production", "variable_mapping": {"reply": "output"}}
    rule |= {"evaluators": [{"structured": judge}], "num_few_shot_examples": 0}
    # The listing spells choices in upper case, and an update in lower.
    choices = {
        "spend_limit": {"limit_usd": "12.50", "window": "WEEKLY"},
        "code_evaluators": [{"code": "return X", "language": "PYTHON"}],
        "alerts": [{"routing_key": "K", "severity": "ERROR", "type": "PAGERDUTY"}],
    }
    story.scenario.rules.append(rule | choices)
    staged = stage(story)
    for action, is_enabled in (("pause", False), ("pause", False), ("resume", True)):
        output = staged.goldgate("queue", action, "Low score").output
        assert ("Its evaluators" in output) != is_enabled
        assert (
            staged.workspace.rules[rule["id"]].items()
            >= (rule | {"is_enabled": is_enabled}).items()
        )
    pause, resume = (r.body for r in staged.sandbox.requests if r.method == "PATCH")
    assert pause | {"is_enabled": True} == resume
    assert [resume[name] for name in choices] == [
        {"limit_usd": "12.50", "window": "weekly"},
        [{"code": "return X", "language": "python"}],
        [{"routing_key": "K", "severity": "error", "type": "pagerduty"}],
    ]
    assert violations(staged.sandbox.requests) == []

    assert (
        "Did you mean 'Low score'"
        in staged.goldgate("queue", "pause", "low scor", exit_code=2).output
    )
    staged.use_policy(story.policy | {"write": False})
    assert "write: false" in staged.goldgate("queue", "pause", "Low score", exit_code=2).output


@pytest.mark.slow
def test_draining_shows_first_keeps_a_sample_and_spares_reviewed_work(stage):
    story = Story(write=True)
    story.queue("Sample", role="calibration")
    categories = ["common"] * 150 + ["rare"] * 2
    noise = [story.item(story.run(metadata={"category": each})) for each in categories]
    answered, requeued = story.run(), story.reviewed()
    story.feedback(answered, "correctness", 0, by="ann")
    spared = [
        story.scenario.queue_items[-1],
        story.item(requeued),
        story.item(answered),
        story.item(story.run(), ["ann"], status="open"),
        story.item(story.run(), reserved_by=[story.person("bob")["ls_user_id"]]),
        story.item(story.run(), source_type="UI"),
        *(story.item(story.run(), source_type="BULK_ADD") for _ in range(5)),
        story.item(story.run(), project_id=uid("another project")),
        story.item(story.run(), queue="Sample"),
    ]
    staged = stage(story).ingest()
    left = staged.workspace.items.rows

    preview = staged.goldgate("queue", "drain", "Review").output
    assert "Nothing was removed" in preview
    assert "rare" in preview
    assert "Nothing was removed" in staged.goldgate("queue", "drain", "Review", typed="\n").output
    assert len(left) == len(noise) + len(spared)

    asked = staged.goldgate("queue", "drain", "Review", typed="y\n").output
    assert asked.index("rare") < asked.index("items? [y/N]") < asked.index("Removed")
    assert all(item["id"] in left for item in spared)
    kept = [each for each, item in zip(categories, noise, strict=True) if item["id"] in left]
    assert 6 <= kept.count("common") <= 26
    assert "rare" in kept
    assert "nothing to remove" in staged.goldgate("queue", "drain", "Review", "--yes").output
    assert "would bias" in staged.goldgate("queue", "drain", "Sample", exit_code=2).output
    assert violations(staged.sandbox.requests) == []
