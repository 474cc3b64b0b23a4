"""However pages fall into chunks and batches, the lake ends up the same."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from goldgate.lake import batch, loading
from goldgate.lake.loading import Counts, load, store, tombstone
from support.story import Story

FAULTS = {
    "not valid Unicode": {"name": "\ud83d"},
    "start_time is missing": {"start_time": None},
    "end_time is not a valid timestamptz": {"end_time": "soon"},
}
NUMBERS = count()


def run(id_, **fields):
    return {"id": id_, "start_time": "2026-11-01T12:00:00Z", **fields}


@pytest.fixture
def tables(stage, monkeypatch):
    monkeypatch.setattr(batch, "_CHUNK_BYTES", 250)
    monkeypatch.setattr(loading, "_BATCH_BYTES", 700)
    return stage(Story()).project.tables


RECORDS = st.tuples(st.integers(0, 9), st.sampled_from([None, None, None, *FAULTS]))


@settings(
    derandomize=True,
    deadline=None,
    max_examples=8,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.lists(RECORDS, max_size=12), min_size=4, max_size=6))
def test_the_last_version_is_kept_and_each_bad_record_is_named(tables, drawn):
    prefix, pages, names, reasons = f"{next(NUMBERS)}/", [], {}, {}
    for page in drawn:
        pages.append([])
        for number, fault in page:
            name = str(next(NUMBERS))
            id_ = f"{prefix}bad {name}" if fault else f"{prefix}{number}"
            pages[-1].append(run(id_, name=name) | FAULTS.get(fault, {}))
            (reasons if fault else names)[id_] = fault or name

    counts = load(tables, "raw_runs", pages)

    def found(query):
        return dict(tables.query(f"{query} ^@ $prefix", prefix=prefix).fetchall())

    assert found("select id, name from live(raw_runs) where id") == names
    assert found("select record_id, reason from live(raw_rejections) where record_id") == reasons
    assert (counts.read, counts.rejected) == (sum(map(len, pages)), len(reasons))


def test_a_record_is_compared_with_its_newest_version_in_whichever_file(tables):
    kept, edited, deleted, new = (
        run(name, start_time=f"2026-11-0{day}T12:00:00Z") for day, name in enumerate("abcd", 1)
    )
    for record in (kept, edited, deleted, edited | {"name": "for a while"}):
        store(tables, "raw_runs", [record])
    tombstone(tables, "raw_runs", [deleted["id"]])

    records = (new, deleted, edited, kept)
    assert [store(tables, "raw_runs", [record]).stored for record in records] == [1, 1, 1, 0]
    assert store(tables, "raw_runs", records).stored == 0
    assert tables.value("select count(*) from live(raw_runs) where name is null") == 4


def full_pages(how_many):
    return ([run(f"{page}/{row}") for row in range(20)] for page in range(how_many))


def test_full_batches_outlast_a_failed_read(tables):
    def pages():
        yield from full_pages(3)
        raise ConnectionError

    with pytest.raises(ConnectionError):
        load(tables, "raw_runs", pages())
    assert load(tables, "raw_runs", full_pages(4)) == Counts(read=80, stored=20)


@pytest.mark.parametrize("failing", [1, 3])
def test_a_batch_that_cannot_be_stored_fails_the_load(tables, monkeypatch, failing):
    append, appends = tables.lake.append, count(1)

    def fail_once(name, rows):
        if next(appends) == failing:
            raise OSError("No space left on device")
        append(name, rows)

    monkeypatch.setattr(tables.lake, "append", fail_once)
    with pytest.raises(OSError, match="No space"):
        load(tables, "raw_runs", full_pages(3))
