"""A lead's claims about a right reply, in the shape of LangSmith's assertions."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from goldgate.jsontext import leaves

ASSERTIONS = "assertions"

_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])(?:\s+|$)")
_WORDS_IN_KEY, _KEY_LENGTH = 6, 48


def claims_in(written: Any) -> list[str]:
    """One to a line. LangSmith's own shape is read too."""
    if isinstance(written, dict):
        return claims_in(written.get(ASSERTIONS) or written.get("comment") or list(leaves(written)))
    if isinstance(written, list):
        return list(dict.fromkeys(claim for each in written for claim in claims_in(each)))
    lines = () if written is None else str(written).splitlines()
    return list(dict.fromkeys(filter(None, (_BULLET.sub("", line).strip() for line in lines))))


def as_reference(claims: Sequence[str]) -> dict[str, Any]:
    """Each key is made of its claim's first words, so the claims must be redacted already."""
    seen, assertions = Counter[str](), []
    for claim in claims:
        words = re.findall(r"[^\W\d_]+", claim.casefold())[:_WORDS_IN_KEY]
        seen[key := "_".join(words)[:_KEY_LENGTH] or "claim"] += 1
        assertions.append(
            {"key": key if seen[key] == 1 else f"{key}_{seen[key]}", "comment": claim}
        )
    return {ASSERTIONS: assertions}
