import sys
from pathlib import Path

import pytest

from goldgate.experiments import tools


@pytest.fixture(autouse=True)
def as_in_a_new_process(monkeypatch, tmp_path):
    """An evaluation seals its process's tools for good, and leaves the app imported."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    tools.intercept()
    tools.replayable_names.clear()
    yield
    tools.sealed.clear()
    for name, module in list(sys.modules.items()):
        if "." not in name and Path(getattr(module, "__file__", None) or "").is_relative_to(
            tmp_path
        ):
            del sys.modules[name]
