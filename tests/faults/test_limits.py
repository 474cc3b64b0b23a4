"""A record up to a stated limit goes all the way through, and one past it stops no other."""

import json

import pytest

from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import publish
from support.golden import approved, writing_story
from support.story import uid


def nested(levels):
    value = "the bottom"
    for _ in range(levels):
        value = {"more": value}
    return value


@pytest.mark.slow
def test_each_depth_is_published_whole_or_set_aside(stage):
    story = writing_story()
    depths = (200, 201, 254, 600)
    for depth in depths:
        story.reviewed(f"deep {depth}", outputs=nested(depth - 1))  # The record is a level too.
        text = json.dumps(nested(depth))
        call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": text}}
        messages = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": text},
        ]
        story.reviewed(f"call {depth}", outputs={"messages": messages})
        corrected = story.reviewed(f"correction {depth}")
        story.feedback(corrected, "corrected_output.final", by="lead", value=text)
    staged = stage(story).ingest()
    publish(staged.project)
    write_exports(staged.project)
    published = {run: example.outputs for run, (_, example) in approved(staged).items()}
    assert published.pop(uid("run", "deep 200")) == nested(199)
    assert staged.column("select reason from rejected_records") == ["nested over 200 levels"] * 3
    # JSON inside a string stays a string, once it is too deep.
    assert published[uid("run", "correction 200")] == nested(200)
    assert published[uid("run", "correction 201")] == {"answer": json.dumps(nested(201))}
    assert len(published) == 2 * len(depths)


@pytest.mark.slow
def test_a_record_just_under_the_size_limit_is_published(stage):
    story = writing_story()
    text = "All work and no play. " * 900_000
    fits = story.reviewed("fits", outputs={"answer": text})
    over = story.reviewed("over", outputs={"answer": text + "!" * 300_000})
    staged = stage(story).ingest()
    publish(staged.project)
    assert {run: each.outputs for run, (_, each) in approved(staged).items()} == {
        fits["id"]: {"answer": text}
    }
    assert staged.rows("select record_id, reason from rejected_records") == [
        {"record_id": over["id"], "reason": "20.1 MB is over ingest.max_record_mb"}
    ]
