"""The quality tables on simulated ratings in a file, where time may be missing."""

from datetime import date, timedelta

import pytest

from support.story import Story

POLICY = {
    "files": [{"path": "ratings.csv", "random_sample": True}],
    "rubric": {"ok": {"scale": "binary"}},
}


def read(stage, header, rows, **policy):
    staged = stage(Story())
    lines = (",".join(map(str, (number, "ann", *row))) for number, row in enumerate(rows))
    (staged.folder / "ratings.csv").write_text("\n".join([f"id,reviewer,{header}", *lines]))
    staged.use_policy(POLICY | policy)
    return staged.ingest()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("poor", "good", "headlines"),
    [("v9", "v10", [("v10", "better")]), ("llama", "gemini", [])],
)
def test_undated_versions_are_in_order_only_by_their_numbers(stage, poor, good, headlines):
    rows = [(poor, n % 2) for n in range(80)] + [(good, 1)] * 80
    staged = read(stage, "version,ok", rows)

    found = staged.rows("select slice, verdict from quality_changes where is_headline")
    assert [tuple(row.values()) for row in found] == headlines
    assert (
        staged.column("select [error_rate, median_latency_seconds] from app_versions")
        == [[None, None]] * 2
    )


@pytest.mark.slow
def test_a_weak_segment_is_reported_until_it_recovers_or_ends(stage):
    def rows():
        for day in range(84):
            when = date(2026, 1, 1) + timedelta(day)
            yield from [(when, "sound", 1)] * 30
            yield from ((when, "weak", n) for n in (0, 1))
            yield from ((when, "mended", int(n or day > 50)) for n in (0, 1))
            yield from ((when, "retired", n) for n in (0, 1) if day < 50)

    staged = read(stage, "date,category,ok", rows())

    worse = staged.rows("from quality_changes where dimension = 'category' and verdict = 'worse'")
    assert {row["slice"]: row["is_weak_spot"] for row in worse} == {
        "weak": True,
        "mended": False,
        "retired": False,
    }
    [finding] = staged.column("select finding from app_findings where kind = 'weak_segment'")
    assert "category weak" in finding


@pytest.mark.slow
def test_failures_that_nobody_labelled_give_no_share_and_no_rise(stage):
    rows = [
        (version, "Hi", n % 2, "rude" if version == "v2" and not n % 2 else "")
        for version in ("v1", "v2")
        for n in range(60)
    ]
    staged = read(
        stage, "version,output,ok,mode", rows, failure_modes={"rude": "It insults the user."}
    )

    [rude] = staged.rows("from failure_modes")
    assert [each["share"] for each in rude["by_version"]] == [None, 0.5]
    assert rude["trend"] == "unclear"
