import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.tables.catalog import catalog
from goldgate.tables.checks import run_checks

parts = st.sampled_from([None, "", "a", "b", "a b"])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(parts, parts), max_size=5))
def test_every_repeated_or_null_key_is_counted(keys):
    table = catalog()["runs"].model_copy(update={"key": ["x", "y"], "checks": {}})
    database = duckdb.connect().execute("create table made (x text, y text)")
    for key in keys:
        database.execute("insert into made values (?, ?)", key)

    [result] = run_checks(database, table, "made", blocking=True)

    assert result.failing_count == len({key for key in keys if None in key or keys.count(key) > 1})
