"""Which of a trace's likely names it uses as no person's name is used.

A word keeps one sense throughout a trace, so "install Julia" also settles "Julia is approved".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import Reading, is_brand, is_place, look_up
from goldgate.redaction.names import cues
from goldgate.redaction.names.series import Item, Series, series_in

_LOOK = 64


def used_as_things(names: set[str], texts: Iterable[tuple[str, Author]]) -> set[str]:
    """One sign of a person, anywhere, outweighs every sign of a thing."""
    search = AhoCorasick(names, MatchKind.LeftmostLongest, None, Implementation.NoncontiguousNFA)
    uses: dict[str, set[tuple[str, str, Author]]] = defaultdict(set)
    things: set[str] = set()
    for text, author in texts:
        matches = search.find_matches_as_indexes(text)
        for series in series_in(text) if matches else ():
            things.update(_among_things(series, text, author))
        for _, start, end in matches:
            name = text[start:end]
            before, after = text[max(0, start - _LOOK) : start], text[end : end + _LOOK]
            if not (before[-1:].isalnum() or after[:1].isalnum()):
                uses[name].add((before, after, author))
                if cues.is_inanimate(before, name, after):
                    things.add(name)
    return {
        name for name in things & names if not any(cues.Around(*use).is_human for use in uses[name])
    }


def _among_things(series: Series, text: str, author: Author) -> Iterator[str]:
    """The items that their neighbours outvote. A likelier name takes more votes."""
    items = series.items
    if series.is_choice and all(is_place(item.text) for item in items):
        yield from (item.text for item in items if " " not in item.text)
    # Everyday words are not enough, as teams are listed with people: "cc Legal, Sales and Priya".
    n_brands = sum(map(_is_branded, items))
    # At the start of a sentence, a capital says nothing: "Great, Ana and Amazon were told."
    opens = cues.starts_sentence(text[max(0, items[0].start - _LOOK) : items[0].start])
    n_things = n_brands + sum(map(_is_everyday, items[opens:]))
    if n_things * 2 < len(items):
        return
    for at, item in enumerate(items):
        word, is_full = look_up(item.text.split()[0]), " " in item.text
        is_usual = word.is_given and word.is_common
        if at == 0 and len(items) > 2 and (word.is_given or is_full):
            continue  # "Priya, Netflix and Spotify are included."
        if is_full:
            is_outvoted = n_brands > 0 and n_things > 1 and not is_usual
        elif word.reading == Reading.RARE:
            is_outvoted = n_brands > 0 or series.is_choice
        else:
            is_likely = is_usual or author == Author.PERSON
            is_outvoted = n_brands > 0 and (n_things > 1 or series.is_choice or not is_likely)
        if is_outvoted:
            yield item.text


def _is_branded(item: Item) -> bool:
    words = list(map(look_up, item.text.split()))
    has_name = any(word.reading == Reading.NAME for word in words)
    return is_brand(item.text) or (not has_name and any(word.is_thing for word in words))


def _is_everyday(item: Item) -> bool:
    return all(look_up(part).reading == Reading.WORD for part in item.text.split())
