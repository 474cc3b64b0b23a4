"""Passes a reply that states the same as its reference, and fails one that contradicts it.

Any other difference may be a paraphrase or a mistake, which words alone cannot tell apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain

from goldgate.experiments.answers.wording import NO, NOT, YES, Clause, Number, Token, clauses
from goldgate.experiments.results import Score

_SCALES = frozenset({"hundred", "thousand", "million", "billion", "trillion", "k", "m", "bn", "b"})
_LONGEST_REORDERED = 12
# With one of these, what is said depends on where each word stands.
_BOUND_TO_ORDER = frozenset(
    {NOT, "?", "only", "if", "unless", "then", "than", "before", "after", "to", "from", "by"}
)


def score_reply(reply: str, reference: str) -> Score:
    if reply.split() == reference.split():
        return Score(1.0)
    if not reply.strip():
        return Score.unless("gives no reply")
    said, wanted = clauses(reply), clauses(reference)
    if wanted and _states_the_same(said, wanted):
        return Score(1.0)
    if contradiction := next(_contradictions(said, wanted), None):
        return Score.unless(contradiction)
    return Score.unjudged("is worded too differently to judge without a model")


def _states_the_same(said: Sequence[Clause], wanted: Sequence[Clause]) -> bool:
    # "Not, as you say, covered" has the words of "Not as you say. Covered", so denials keep apart.
    ours, theirs = (tuple(chain.from_iterable(text)) for text in (said, wanted))
    if _denials(said) != _denials(wanted):
        return False
    return ours == theirs or _is_reordered(ours, theirs)


def _denials(text: Sequence[Clause]) -> list[Clause]:
    return [clause[at : at + 2] for clause in text for at, word in enumerate(clause) if word == NOT]


def _is_reordered(ours: Clause, theirs: Clause) -> bool:
    """Whether a number changed places with the words beside it: "refunded $40", "$40 refunded"."""
    if len(ours) != len(theirs):
        return False
    differing = [at for at, pair in enumerate(zip(ours, theirs, strict=True)) if pair[0] != pair[1]]
    ours, theirs = (text[differing[0] : differing[-1] + 1] for text in (ours, theirs))
    amounts = _numbers([ours])
    if len(ours) > _LONGEST_REORDERED or len(amounts) != 1 or _BOUND_TO_ORDER.intersection(ours):
        return False
    turns = (ours[at:] + ours[:at] for at in range(1, len(ours)))
    return bool(amounts[0].currency) and theirs in turns


def _contradictions(said: Sequence[Clause], wanted: Sequence[Clause]) -> Iterator[str]:
    if {*said[:1], *wanted[:1]} == {(YES,), (NO,)} and not (said[1:] and said[1:] == wanted[1:]):
        yield "answers yes or no the other way"
    ours, theirs = _claims(said), _claims(wanted)
    if any(ours[claim].isdisjoint(theirs[claim]) for claim in ours.keys() & theirs.keys()):
        yield "says the opposite of the reference"
    if _has_another_number(said, wanted):
        yield "has another number than the reference"
    if _numbers(wanted) and len(_stems(wanted)) > 2 and _stems(said).isdisjoint(_stems(wanted)):
        yield "has none of the reference's numbers or words"


def _claims(text: Sequence[Clause]) -> dict[Clause, set[bool]]:
    """Each statement, and whether it is denied."""
    claims: dict[Clause, set[bool]] = defaultdict(set)
    for clause in text:
        if (claim := tuple(_stem(token) for token in clause if token != NOT)) and "?" not in claim:
            claims[claim].add(clause.count(NOT) % 2 == 1)
    return claims


def _has_another_number(said: Sequence[Clause], wanted: Sequence[Clause]) -> bool:
    """Whether a number of the reference is gone, and a new one stands in its place."""
    ours, theirs = _new_numbers(said, wanted), _new_numbers(wanted, said)
    return any(not _is_rounded(ours[at], theirs[at]) for at in ours.keys() & theirs.keys())


def _new_numbers(text: Sequence[Clause], other: Sequence[Clause]) -> dict[Clause, Number]:
    """Those that the other text lacks, by their place: a currency, or the words on either side."""
    known, places = {number.value for number in _numbers(other)}, {}
    for clause in text:
        words = ["", *(_stem(word) if isinstance(word, str) else "#" for word in clause), ""]
        for before, token, after in zip(words, clause, words[2:], strict=False):
            if isinstance(token, Number) and token.value not in known:
                scale = after if after in _SCALES else ""
                place: Clause = (token.currency, scale) if token.currency else (before, "#", after)
                places[place] = token
    return places


def _is_rounded(one: Number, other: Number) -> bool:
    """Whether one may be the other with fewer decimals: 7.5 for 7.48. Money is never rounded."""
    fewer, more = sorted((_decimals(one), _decimals(other)))
    gap = abs(one.value - other.value)
    is_near = 2 * gap <= Decimal(10) ** -fewer and 100 * gap < abs(one.value)
    return fewer < more and is_near and not one.currency


def _decimals(number: Number) -> int:
    return len(f"{number.value:f}".partition(".")[2].rstrip("0"))


def _numbers(text: Sequence[Clause]) -> list[Number]:
    return [token for clause in text for token in clause if isinstance(token, Number)]


def _stems(text: Sequence[Clause]) -> set[object]:
    return {t[:4] if isinstance(t, str) else t.value for clause in text for t in clause}


def _stem(token: Token) -> Token:
    """Makes "covers" meet the "cover" of "does not cover"."""
    return token.removesuffix("s") or token if isinstance(token, str) else token
