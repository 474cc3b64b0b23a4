from datetime import date, timedelta

import pytest

from goldgate.report.charts import Timeline

MONDAYS = [date(2026, 3, 2) + timedelta(weeks=n) for n in range(4)]


@pytest.mark.parametrize("weekday", range(7))
def test_a_release_is_drawn_before_the_first_week_that_is_mostly_its_own(weekday):
    plot = Timeline.of_shares([{"day": day, "rate": 0.9} for day in MONDAYS], "rate")
    before, after = MONDAYS[:2] if weekday <= 3 else MONDAYS[1:3]

    [(x, _)] = plot.marks([(MONDAYS[1] + timedelta(weekday), "2.4")])

    assert plot.x(before) < x <= plot.x(after)
