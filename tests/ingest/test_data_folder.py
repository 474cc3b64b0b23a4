"""The data folder is wherever people keep their work, under whatever name."""

import pytest

from support.story import Story


def test_spaces_accents_and_punctuation_make_no_difference(stage):
    story = Story(data_dir="Données (v2) 50% #1 l'été? {a*b}")
    run = story.reviewed()
    assert stage(story).ingest().column("select source_run_id from examples") == [run["id"]]


@pytest.mark.parametrize("name", ["data [v2]", "a|b"])
def test_a_path_that_delta_cannot_use_is_refused_in_one_line(stage, name):
    staged = stage(Story(data_dir=name))
    [line] = staged.goldgate("plan", exit_code=2).output.splitlines()
    assert "set data_dir" in line
    assert staged.sandbox.requests == []
