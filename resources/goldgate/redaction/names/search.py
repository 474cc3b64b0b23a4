"""Finds people's names in prose."""

import re
from collections.abc import Iterator

from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import Reading, look_up
from goldgate.redaction.names.capitalised import capitalised_names
from goldgate.redaction.names.prose import Prose
from goldgate.redaction.names.uncapitalised import uncapitalised_names
from goldgate.redaction.spans import Span
from goldgate.redaction.writing import CASELESS, LETTERS, Code

_NAMED_WITHOUT_CASE = re.compile(
    r"(?:我叫|我的名字[是叫]|姓名[是:] ?|名前は|氏名[は:] ?|이름은 )"
    r"(?!什|何)([\u4e00-\u9fff\u30a0-\u30ff]{2,4}|[\uac00-\ud7af]{3})"
    r"|([\u4e00-\u9fff]{2,4})と申します"
    r"|मेरा नाम (?!क्या)([\u0900-\u0963]{2,20}(?: [\u0900-\u0963]{2,20})?) है"
)
_MENTION = re.compile(rf"@(?<!\S@)({LETTERS})(?:[._]{LETTERS})?(?![\w/(@]|\.\w)")


def find_names(text: str, author: Author) -> Iterator[Span]:
    """Each name as one span."""
    if not text.isascii():
        for found in _NAMED_WITHOUT_CASE.finditer(text):
            group = found.lastindex or 0
            yield Span(*found.span(group), "name", found[group], how="prose")
        text = CASELESS.sub(";", text)
    prose, code = Prose(text, author), Code(text)
    spans, places = capitalised_names(prose)
    if author == Author.PERSON:
        spans += (*uncapitalised_names(prose), *_mentions(prose))
    for span in spans:
        parts = span.identity.split()
        # "Las Rosas will be sunny" follows "the weather in Las Rosas".
        is_a_thing = places.issuperset(parts) or (len(parts) == 1 and span.start in code)
        if not (span.is_doubtful and is_a_thing):
            yield span


def _mentions(prose: Prose) -> Iterator[Span]:
    """As in "@dmitri" or "@priya.shah"."""
    for found in _MENTION.finditer(prose.text):
        word = look_up(found[1])
        if word.is_given and word.reading == Reading.NAME and not word.is_thing:
            yield prose.name(found.start(1), found.end())
