"""Sums of money, as replies and tools write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

_SPACES = " \xa0\u202f"
_NUMBER = rf"\d{{1,3}}(?:[{_SPACES}']\d{{3}})+\b(?:[.,]\d{{1,2}})?|\d+(?:[.,]\d+)*"
_CODES = "USD|EUR|GBP|CAD|AUD|NZD|CHF|JPY|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN"
_GAP = f"[{_SPACES}]?"
MONEY = (
    rf"(?:\p{{Sc}}|\b(?:{_CODES})){_GAP}(?:{_NUMBER})"
    rf"|(?:{_NUMBER}){_GAP}(?:\p{{Sc}}\B|(?:{_CODES}|(?i:dollars?|euros?))\b)"
)
_number = re.compile(_NUMBER, re.ASCII)  # Linear without RE2, whose wrapper is slow for each match.


def written_amounts(text: str) -> list[Decimal]:
    """The numbers in a text. Both 1,234.50 and 1.234,50 are read, and 1,234 is in thousands."""
    amounts = []
    for written in _number.findall(text):
        *groups, last = "".join(c if c.isdigit() else " " for c in written).split()
        is_fraction = groups and (len(last) != 3 or groups == ["0"])
        amounts.append(Decimal("".join(groups) + ("." if is_fraction else "") + last))
    return amounts


def amounts_in(value: Any) -> Iterator[Decimal]:
    """Every number in a tool's result, without its sign."""
    if isinstance(value, str):
        yield from written_amounts(value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield Decimal(str(round(abs(value), 2)))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from amounts_in(item)
