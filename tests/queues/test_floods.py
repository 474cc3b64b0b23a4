from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.queues.floods import read_inflow

MONDAY = date(2027, 1, 4)
WEEK = [40, 40, 40, 40, 40, 8, 8]


def read(counts):
    inflow = {MONDAY + timedelta(days=n): count for n, count in enumerate(counts)}
    return list(read_inflow(inflow).values())


def flooded(counts):
    return [day for day, reading in enumerate(read(counts)) if reading.is_flood]


@pytest.mark.parametrize(
    ("counts", "days"),
    [
        pytest.param(WEEK * 5, [], id="Monday is five times Sunday"),
        pytest.param([*WEEK * 4, 200], [28], id="on its first day"),
        pytest.param([*WEEK * 4, *WEEK[:5], 40], [33], id="a weekday's volume on a Saturday"),
        pytest.param([*WEEK * 4, 80], [], id="a busy day"),
        pytest.param([*WEEK * 4, 2000, 40, 200], [28, 30], id="one flood hides no other"),
        pytest.param([0] * 28 + [6], [], id="a handful in an idle queue"),
        pytest.param([0] * 28 + [60], [28], id="a flood in an idle queue"),
        pytest.param([1, 500], [], id="no history"),
        pytest.param([200, *WEEK[1:]] * 6, [7], id="a weekly batch is soon rhythm"),
    ],
)
def test_floods(counts, days):
    assert flooded(counts) == days


def test_a_lasting_rise_becomes_the_norm():
    days = flooded([*WEEK * 4, *[5 * count for count in WEEK] * 4])
    assert days[:7] == list(range(28, 35))
    assert days[-1] < 28 + 21


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 10**6), max_size=40), st.integers(0, 40))
def test_later_days_change_no_reading(counts, cut):
    assert read(counts)[:cut] == read(counts[:cut])
