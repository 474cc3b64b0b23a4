"""`goldgate queue pause`, `resume` and `drain`."""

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
    story.scenario.rules.append(rule)
    staged = stage(story)
    for action, is_enabled in (("pause", False), ("pause", False), ("resume", True)):
        staged.goldgate("queue", action, "Low score")
        assert (
            staged.workspace.rules[rule["id"]].items()
            >= (rule | {"is_enabled": is_enabled}).items()
        )
    assert sum(request.method == "PATCH" for request in staged.sandbox.requests) == 2
    assert violations(staged.sandbox.requests) == []

    assert (
        "Did you mean 'Low score'"
        in staged.goldgate("queue", "pause", "low scor", exit_code=2).output
    )
    staged.use_policy(story.policy | {"write": False})
    assert "write: false" in staged.goldgate("queue", "pause", "Low score", exit_code=2).output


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
        story.item(story.run(), project_id=uid("another project")),
        story.item(story.run(), queue="Sample"),
    ]
    staged = stage(story).ingest()
    left = staged.workspace.items.rows

    preview = staged.goldgate("queue", "drain", "Review").output
    assert "Nothing was removed" in preview
    assert "rare" in preview
    assert len(left) == len(noise) + len(spared)

    staged.goldgate("queue", "drain", "Review", "--yes")
    assert all(item["id"] in left for item in spared)
    kept = [each for each, item in zip(categories, noise, strict=True) if item["id"] in left]
    assert 6 <= kept.count("common") <= 26
    assert "rare" in kept
    assert "nothing to remove" in staged.goldgate("queue", "drain", "Review", "--yes").output
    assert "would bias" in staged.goldgate("queue", "drain", "Sample", exit_code=2).output
    assert violations(staged.sandbox.requests) == []
