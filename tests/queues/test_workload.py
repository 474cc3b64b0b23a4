"""The worked example of docs/reference/staffing.md."""

import pytest

from goldgate.queues.workload import Stream, Workload

EXAMPLE = Workload(
    runs_per_day=10_000,
    streams=(
        Stream("Triage", "low_judge_score", share=0.02, reviewers=2),
        Stream("Calibration", "sample", share=0.005, reviewers=3),
    ),
    review_minutes=3,
    dispute_rate=0.12,
    adjudication_minutes=5,
    productive_hours=5,
    workdays_per_week=5,
    headroom=0.25,
)


def test_people_needed():
    assert EXAMPLE.hours_per_day == pytest.approx((550 * 3 + 30 * 5) / 60)
    assert EXAMPLE.people_needed == pytest.approx(10.5)


def test_days_to_clear_a_backlog():
    assert EXAMPLE.days_to_clear(reviews=900, disputes=0, people=10.5) == pytest.approx(6)
    assert EXAMPLE.days_to_clear(reviews=900, disputes=0, people=8) is None
    assert EXAMPLE.days_to_clear(reviews=0, disputes=0, people=1) == 0


def test_what_each_lever_saves():
    saved = {name: 10.5 - after.people_needed for name, after in EXAMPLE.levers()}
    assert saved == pytest.approx(
        {
            "Triage: halve low_judge_score": 3.85,
            "Calibration: halve sample": 1.4,
            "Triage: go from 2 reviewers to 1": 4.2,  # Its disputes go too.
            "Calibration: go from 3 reviewers to 2": 0.875,
        }
    )
