"""The check behind `make lint` finds each way of breaking the order."""

import pytest
from scripts.check_order import circle, table_faults, wording_faults

LATER = "of the later subject"
CASES = [
    ("reviews/q.sql", "SELECT 1 FROM answers JOIN examples ON true", LATER),
    ("reviews/q.sql", "select 1 from answers -- join examples", None),
    ("reviews/m.py", 'rows(f"select {column} " "from examples")', LATER),
    ("reviews/m.py", '"""We select them from examples."""', None),
    ("reviews/m.py", 'store(tables, "raw_publications", rows)', LATER),
    ("reviews/q.sql", "from live(raw_publications)", LATER),
    ("reviews/q.sql", "from live(raw_draws)", None),
    ("reviews/q.sql", "from review_states", LATER),
    ("ingest/m.py", 'tables.last_built("review_states")', None),
    ("ingest/m.py", 'tables.last_built("examples")', "declares no loop"),
    ("reviews/q.sql", "select week_of(now())", LATER),
    ("queues/q.sql", "from latest(raw_queue_items)", "should read a staging table"),
    ("queues/q.sql", "from stg_assignments where status = 'archived'", "LangSmith's word"),
    ("ingest/q.sql", "from raw_queue_items where status = 'archived'", None),
    ("lake/m.py", 'rows("from verdicts")', LATER),
]


@pytest.mark.parametrize(("name", "text", "fault"), CASES)
def test_a_file_is_held_to_its_place_in_the_order(tmp_path, name, text, fault):
    path = tmp_path / "goldgate" / name
    path.parent.mkdir(parents=True)
    path.write_text(text)

    found = [*table_faults(path), *wording_faults(path, {"week_of": "calibration"})]

    assert [fault in each for each in found] == ([True] if fault else [])


def test_a_circle_is_named():
    assert not list(circle({"a": {"b"}, "b": {"c"}}))
    [fault] = circle({"a": {"b"}, "b": {"c"}, "c": {"b"}})
    assert fault.endswith("b <- c <- b")
