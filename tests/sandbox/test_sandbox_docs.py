import re
from dataclasses import fields
from pathlib import Path

from goldgate.sandbox import Switches

PAGE = (Path(__file__).parents[2] / "docs/reference/sandbox.md").read_text(encoding="utf-8")


def test_every_switch_is_documented():
    assert [each.name for each in fields(Switches) if f"`{each.name}`" not in PAGE] == []


def test_the_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["sandbox"].requests
