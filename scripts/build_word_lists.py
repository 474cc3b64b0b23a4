# /// script
# requires-python = ">=3.11"
# dependencies = ["faker==40.83.0", "mimesis==22.2.0", "spylls==0.1.7"]
# ///
"""Rewrites the word lists that redaction ships: uv run scripts/build_word_lists.py

Their sources take over a second to load, and a new release of one would change users' examples.
"""

import gzip
import json
import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from mimesis.constants import DATADIR
from spylls.hunspell import Dictionary

TARGET = Path(__file__).parents[1] / "resources/goldgate/redaction/words/lists.json.gz"
SHORT_REGIONS = [
    *("USA", "UK", "United States", "England", "Scotland", "Wales", "South Korea"),
    *("America", "Europe", "Asia", "Africa", "Britain", "Russia", "Czechia"),
]


def lowered(*lists: Iterable[Any]) -> set[str]:
    return {entry.lower() for each in lists for entry in each if isinstance(entry, str)}


def from_faker(topic: str, attribute: str, *locales: str) -> Iterator[Any]:
    """The entries of each locale's lists whose names begin with `attribute`."""
    package = import_module(f"faker.providers.{topic}")
    for locale in locales or [each.name for each in pkgutil.iter_modules(package.__path__)]:
        provider = import_module(f"{package.__name__}.{locale}").Provider
        for name, value in vars(provider).items():
            if name.startswith(attribute) and isinstance(value, tuple | list | dict):
                yield from value


def from_mimesis(topic: str, key: str) -> Iterator[Any]:
    for path in DATADIR.glob(f"*/{topic}.json"):
        listed = json.loads(path.read_bytes()).get(key, [])
        for entries in listed.values() if isinstance(listed, dict) else [listed]:
            yield from entries


def inflected(entry: Any, affixes: Any) -> Iterator[str]:
    """Each form that a Hunspell entry's flags may allow."""
    forms = [entry.stem]
    for suffix in (each for flag in entry.flags for each in affixes.SFX.get(flag, ())):
        if suffix.cond_regexp.search(entry.stem):
            forms.append(entry.stem.removesuffix(suffix.strip) + suffix.add)
    yield from forms
    for prefix in (each for flag in entry.flags for each in affixes.PFX.get(flag, ())):
        yield from (prefix.add + form for form in forms)


def everyday_words() -> set[str]:
    """The dictionary is cased, so it gives `bath` and not `leeds`."""
    dictionary = Dictionary.from_files("en_US")
    forms = {form for entry in dictionary.dic.words for form in inflected(entry, dictionary.aff)}
    return {form for form in forms if form.islower() and dictionary.lookup(form)}


def word_lists() -> dict[str, set[str]]:
    return {
        "given": lowered(from_faker("person", "first_"), from_mimesis("person", "names")),
        "family": lowered(from_faker("person", "last_"), from_mimesis("person", "surnames")),
        "common_given": lowered(from_faker("person", "first_", "en_US", "en_GB")),
        "common_family": lowered(from_faker("person", "last_", "en_US", "en_GB")),
        "english": lowered(
            from_faker("person", "first_", "en"), from_faker("person", "last_", "en")
        ),
        "towns": lowered(from_mimesis("address", "city")),
        "regions": lowered(
            from_faker("address", "countries", "en"),
            from_faker("address", "states", "en_US", "en_AU"),
            from_faker("address", "provinces", "en_CA"),
            SHORT_REGIONS,
        ),
        "everyday": everyday_words(),
    }


if __name__ == "__main__":
    lists = {name: sorted(entries) for name, entries in word_lists().items()}
    TARGET.write_bytes(gzip.compress(json.dumps(lists, ensure_ascii=False).encode(), mtime=0))
    print({name: len(entries) for name, entries in lists.items()})
