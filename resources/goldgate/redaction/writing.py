"""How a text is written: its letters, its language, and which parts of it are code."""

import re
from bisect import bisect_right
from functools import cached_property

from goldgate.redaction.languages import is_grammar, language_of
from goldgate.redaction.lexicon import GRAMMAR, Reading, look_up

CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
# Scripts without case have no spaces either, so a word ends where one of them begins.
_LETTER = "[A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0300-\u052f\u1e00-\u1fff]"
LETTERS = (
    rf"(?:{_LETTER}|['\u2019](?!(?:[sSdDmM]|ll|ve|re)(?!{_LETTER}))(?={_LETTER})|-(?={_LETTER}))"
    "{1,40}+"
)
"""The rest of a word, without a possessive ending."""
CASELESS = re.compile("[\u0590-\u1dff\u2e80-\ud7ff]")

_SMALL_WORD = re.compile(r"\b[^\W\d_A-Z]{2,}\b")
_WORD = re.compile(r"(?<![\w.@/-])[^\W\d_]{2,}(?![\w@/-]|\.\w)")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_OF_CODE = re.compile(r"[(){}\[\]=_<>]")
_SAMPLE = 600


class Style:
    def __init__(self, text: str) -> None:
        self._sample = text[:_SAMPLE]

    @cached_property
    def language(self) -> str | None:
        """None for English, and for a language that is not known."""
        return language_of(_WORD.findall(self._sample))

    @cached_property
    def is_english(self) -> bool:
        """In code or another language, a word that English lacks is no sign of a name."""
        if len(_OF_CODE.findall(self._sample)) > max(6, len(self._sample) // 40) or self.language:
            return False
        found = filter(str.islower, _SMALL_WORD.findall(self._sample))
        small = [word for word in found if look_up(word).reading != Reading.NAME]
        english = sum(word in GRAMMAR or look_up(word).is_everyday for word in small)
        return english * 2 >= len(small) - 1 or (
            self.is_uncapitalised and english * 4 >= len(small)
        )

    def is_grammar(self, word: str) -> bool:
        """Whether this is a small word of the text's language, where that is not English."""
        is_small = self.language is not None and is_grammar(word, self.language)
        return is_small and not look_up(word).is_common

    @cached_property
    def is_uncapitalised(self) -> bool:
        return self._sample[1:].islower()


class Code:
    """`position in Code(text)` is true between backticks."""

    def __init__(self, text: str) -> None:
        found = _CODE.finditer(text) if "`" in text else ()
        self._edges = [edge for each in found for edge in each.span()]

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1
