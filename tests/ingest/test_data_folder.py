"""The data folder is wherever people keep their work, under whatever name."""

import pytest

from goldgate.errors import UsageError
from support.story import Story


def test_spaces_accents_and_punctuation_make_no_difference(stage):
    story = Story(data_dir="Données (v2) 50% #1 l'été {a*b}")
    run = story.reviewed()
    assert stage(story).ingest().column("select source_run_id from examples") == [run["id"]]


@pytest.mark.parametrize("name", ["data [v2]", "a|b", "why?", "my%20data"])
def test_a_path_that_the_libraries_cannot_use_is_refused(stage, name):
    with pytest.raises(UsageError, match="set data_dir to another"):
        stage(Story(data_dir=name))
