"""What a whole trace says about the finds that one text leaves in doubt."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from ahocorasick_rs import AhoCorasick

from goldgate.redaction.authors import Author
from goldgate.redaction.detector import Findings
from goldgate.redaction.document import Leaf
from goldgate.redaction.fields import ANY_ID, KEPT, KEY, THING, TOOL
from goldgate.redaction.lexicon import Reading, look_up
from goldgate.redaction.names.usage import used_as_things
from goldgate.redaction.spans import Span

_WORD = re.compile(r"[^\W_]+")
_BIRTH = re.compile(r"of[ _-]?birth|birth[ _-]?(?:da|year)|\b(?:born|b-?day|d\.?o\.?b)\b")
_LONGEST_PHRASE = 12


def phrase(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def phrases_within(texts: Iterable[str]) -> set[tuple[str, ...]]:
    """Each run of words in these short texts."""
    return {
        words[start:stop]
        for words in (phrase(text)[:_LONGEST_PHRASE] for text in texts)
        for stop in range(1, len(words) + 1)
        for start in range(stop)
    }


class Evidence:
    def __init__(self, findings: Mapping[Leaf, Findings]) -> None:
        self._findings = findings

    def clears(self, span: Span, written: str) -> bool:
        if not span.is_doubtful:
            return False
        if span.kind == "birth_date":
            return not self._speaks_of_birth
        if span.kind not in ("name", "address"):
            return written in self._identifiers
        if phrase(written) in self._things:
            return True
        if span.how == "town":
            return written in self._towns_named_elsewhere
        if span.kind == "name" and written in self._used_as_things:
            return True
        is_a_guess = span.kind == "name" and " " not in written and not look_up(written).is_common
        is_unlisted = is_a_guess and look_up(written).reading != Reading.NAME
        return is_unlisted and written.lower() in self._words_of_manuals

    def _values(self, *verdicts: str) -> Iterable[str]:
        for (text, kind, _), found in self._findings.items():
            if kind in verdicts:
                yield text
            yield from (value for value, verdict in found.harmless if verdict in verdicts)

    @cached_property
    def _identifiers(self) -> set[str]:
        return set(self._values(THING, ANY_ID, KEY))

    @cached_property
    def _things(self) -> set[tuple[str, ...]]:
        """Products, shops, towns and tools, as the trace's own fields name them."""
        return phrases_within(self._values(KEPT, TOOL))

    @cached_property
    def _used_as_things(self) -> set[str]:
        names = {
            found.written(span)
            for found in self._findings.values()
            for span in found.spans
            if span.kind == "name" and span.is_doubtful
        }
        texts = ((found.decoded.text, leaf[2]) for leaf, found in self._findings.items())
        return used_as_things(names, texts)

    @cached_property
    def _words_of_manuals(self) -> set[str]:
        texts = [
            found.decoded.text
            for (_, _, author), found in self._findings.items()
            if author == Author.MANUAL
        ]
        return set(phrase(" ".join(texts)))

    @cached_property
    def _speaks_of_birth(self) -> bool:
        return any(_BIRTH.search(found.decoded.text.lower()) for found in self._findings.values())

    @cached_property
    def _towns_named_elsewhere(self) -> set[str]:
        """A town goes with its street only if that hides it throughout the trace."""
        in_addresses = Counter(
            found.written(span)
            for found in self._findings.values()
            for span in found.spans
            if span.how == "town"
        )
        towns, text = (
            list(in_addresses),
            "\0".join(
                found.decoded.text for found in self._findings.values() if not found.is_whole
            ),
        )
        anywhere = Counter(
            towns[index]
            for index, start, end in AhoCorasick(towns).find_matches_as_indexes(text, True)
            if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
        )
        # "Cyprus" is also counted where the address ends in "Cyprus (Greek)".
        anywhere.subtract(
            word for town in in_addresses.elements() if " " in town for word in town.split()
        )
        return set(anywhere - in_addresses)
