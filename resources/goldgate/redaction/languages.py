"""Which language a text is in, where that is not English."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from goldgate.redaction.lexicon import look_up, most_frequent, words

_LANGUAGES = sorted(words("de es fr it nl pt ru sv da nb fi pl cs ro hu tr id"))
_FREQUENT, _GRAMMAR = 3_000, 150
PARTICLES = words("van von der den de del della di da dos das du la le el al bin binti ibn ter ten")
"""The small words inside names, which say nothing of the language around them."""


@cache
def _ranks(language: str) -> dict[str, int]:
    return {word: rank for rank, word in enumerate(most_frequent(language, _FREQUENT))}


def language_of(written: Iterable[str]) -> str | None:
    """The one in which more of these words are at home than in English."""
    found = {word.lower() for word in written} - PARTICLES
    # Names are at home in any text, so it takes a small word that English lacks.
    signs = [word for word in found if not (look_up(word).is_everyday or look_up(word).is_common)]
    leads: Counter[str] = Counter()
    for language in _LANGUAGES if signs else ():
        ranks, english = _ranks(language), _ranks("en")
        if any(ranks.get(word, _FREQUENT) < _GRAMMAR for word in signs):
            for word in found:
                here, there = ranks.get(word, _FREQUENT), english.get(word, _FREQUENT)
                leads[language] += (here < there) - (there < here)
    return next((language for language, lead in leads.most_common(1) if lead > 0), None)


def is_grammar(word: str, language: str) -> bool:
    """Such as "una" or "Sie", which the lists have as names too."""
    return _ranks(language).get(word.lower(), _FREQUENT) < _GRAMMAR


def is_frequent(word: str, language: str) -> bool:
    return word.lower() in _ranks(language)
