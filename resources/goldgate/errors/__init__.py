"""Failures that a user can act on. Each message names the cause and the fix, in one line."""

from collections.abc import Iterable
from difflib import get_close_matches


class GoldgateError(Exception):
    """The work failed. The command line prints the message, without a traceback."""

    exit_code = 1


class UsageError(GoldgateError):
    """The command or the policy is mistaken."""

    exit_code = 2


def suggest(name: str, valid: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the nearest valid one, or else the choices."""
    by_folded = {choice.casefold(): choice for choice in sorted(valid)}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not by_folded:
        return "There are none to choose from."
    return f"Choose from: {', '.join(map(repr, list(by_folded.values())[:20]))}."
