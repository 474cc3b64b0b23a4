"""A file reaches the device before it takes its name, so that no name leads to half of one."""

import os

import pytest

from goldgate.lake.delta import Lake


@pytest.fixture
def flushed(monkeypatch, tmp_path):
    """The names that each flushed file or folder had at the time, by its inode."""
    names, fsync = {}, os.fsync

    def noting(descriptor):
        inode = os.fstat(descriptor).st_ino
        names[inode] = {path.name for path in tmp_path.rglob("*") if path.stat().st_ino == inode}
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    return names


def test_the_pseudonym_key_and_builds_are_flushed_first(flushed, tmp_path, monkeypatch):
    monkeypatch.delenv("GOLDGATE_PSEUDONYM_KEY")
    lake = Lake(tmp_path / "lake")
    flushed.clear()
    lake.pseudonym_key()
    builds = lake.storage.builds
    (draft := builds.draft("runs")).write_text("rows")
    builds.accept(draft, build := builds.path("runs", "recipe", "inputs"))
    for path in (lake.root / "pseudonym.key", build):
        assert path.name not in flushed[path.stat().st_ino]
    assert lake.root.stat().st_ino in flushed
