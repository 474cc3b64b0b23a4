"""Whether capitalised words are more likely a person than a product, by Faker's name lists."""

from functools import cache
from importlib import import_module

_LOCALES = (
    *("en", "en_US", "en_IN", "en_NG", "en_PK", "es_ES", "es_MX", "pt_BR", "fr_FR", "de_DE"),
    *("it_IT", "nl_NL", "pl_PL", "sv_SE", "tr_TR", "ru_RU", "ja_JP", "zh_CN"),
)
_GIVEN = ("first_names", "first_names_female", "first_names_male", "first_romanized_names")
# The longer lists of surnames hold too many nouns.
_SURNAME_LOCALES = ("en_US", "en_IN", "en_NG", "es_MX", "ja_JP", "zh_CN")
_SURNAMES = ("last_names", "last_romanized_names")


@cache
def _listed(locales: tuple[str, ...], lists: tuple[str, ...]) -> frozenset[str]:
    providers = [import_module(f"faker.providers.person.{each}").Provider for each in locales]
    return frozenset(name for p in providers for kind in lists for name in getattr(p, kind, ()))


def is_full_name(text: str) -> bool:
    words = text.split()
    if not (2 <= len(words) <= 3 and words[0][0].isupper() and words[-1][0].isupper()):
        return False
    first, last = words[0].title(), words[-1].title()
    return first in _listed(_LOCALES, _GIVEN) or last in _listed(_SURNAME_LOCALES, _SURNAMES)
