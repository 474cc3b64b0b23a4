"""What the docs promise to analysts."""

import re
from pathlib import Path

import pytest

from goldgate.tables.warehouse import public_tables

ROOT = Path(__file__).parents[2]
COOKBOOK = (ROOT / "docs" / "guides" / "cookbook.md").read_text("utf-8")
RECIPES = dict(re.findall(r"^## (.*?)\n\n```sql\n(.*?)```", COOKBOOK, re.DOTALL | re.MULTILINE))


def test_every_recipe_is_found():
    assert len(RECIPES) == COOKBOOK.count("```sql") >= 10


@pytest.mark.parametrize("question", RECIPES)
def test_a_recipe_has_an_answer_on_the_demo(demo, question):
    assert demo.query(RECIPES[question])


def test_the_pandas_example(demo, monkeypatch):
    monkeypatch.chdir(demo.folder)
    names = {}
    exec(re.search(r"```python\n(.*?)```", COOKBOOK, re.DOTALL)[1], names)
    names["warehouse"].close()
    assert names["agreement"].set_index("key").loc["correctness", "alpha"] > 0.8


def test_the_warehouse_holds_the_public_tables_with_every_comment(demo):
    stored = demo.query(
        "select table_name, tables.comment, list(columns.comment order by column_index) "
        "from duckdb_tables() as tables "
        "join duckdb_columns() as columns using (table_name, database_name) "
        "group by all"
    )
    assert {name: (about, columns) for name, about, columns in stored} == {
        table.name: (table.about.strip(), [column.about for column in table.columns.values()])
        for table in public_tables()
    }
    assert all(about and all(columns) for _, about, columns in stored)


def test_the_warehouse_is_in_the_format_of_duckdb_1_4(demo):
    query = (
        "select tags['storage_version'] from duckdb_databases() where database_name = 'warehouse'"
    )
    assert demo.query(query) == [("v1.4.0+",)]
