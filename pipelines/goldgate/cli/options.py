"""Types of option that click lacks."""

from math import isnan
from typing import Any

import click


class NumberRange(click.FloatRange):
    """Refuses `nan`, which is outside no range."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number
