"""Fields written out in text: cut-off JSON, a repr, a query string, "Date of birth: ..."."""

import re
from collections.abc import Iterator

import re2

from goldgate.redaction.addresses.vocabulary import POSTCODE
from goldgate.redaction.dates import DATE
from goldgate.redaction.fields import Fields, key_words
from goldgate.redaction.placeholders import fits

_LONGEST_VALUE = 300
_LINK = r"""["'*]{0,2} ?(?:=>|[:=])[ \t*]{0,20}(?:\r?\n *)?| is """
_LABEL = re.compile(r"[\w-]{0,40}$")
_QUOTED = re.compile(r"""\s?(?:"([^"\n]*)(?:"|$)|'((?:[^'\n]|'(?=\w))*)(?:'|$))""")
_NUMBER = r"[A-Z]{0,2}[+(]?\d(?:[ ().-]{0,2}\d){2,30}"
_CAPITALISED = r"[^\W\d_a-z][^\W\d_]*(?:['\u2019-][^\W\d_]+)*"
_PLACE = rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,4}}"
# "The Old Forge, Nettlebed", but not a form's "Street, City, State".
_NAMED_HOUSE = (
    rf"(?!.{{0,80}}, (?:City|Town|State|Postcode|Zip)\b){_PLACE}(?:, {_PLACE}){{1,4}}"
    rf"(?:,? {POSTCODE})?(?= *(?:[.;|\r\n]|$))"
)
# Where a value without quotes ends depends on what it is.
_UNQUOTED = {
    "name": re.compile(rf"{_CAPITALISED}(?: (?!Last\b|Date\b|DOB\b|I\b){_CAPITALISED}){{0,3}}"),
    "birth_date": re.compile(DATE),
    # A numbered street is left to the search of prose, which knows where one ends.
    "address": re.compile(rf"{POSTCODE}\b(?! [^\Wa-z])|{_NAMED_HOUSE}"),
    "secret": re.compile(r"(?=[^\s\0]*[\d!@#$%^*])[^\s\0\"'&<{$*][^\s\0\"'&]{4,}[^\s\0\"'&.,;)}]"),
    **dict.fromkeys(("phone", "card", "national_id"), re.compile(_NUMBER)),
}
_LAST_ON_ITS_LINE = re.compile(r"\w{10,}$", re.MULTILINE)
_ASSIGNED = re.compile(r"[^\s\0\"'&,;(){}<>\[\]]+(?![^\s\"'&,;)}])")
_NEXT_LABEL = re.compile(r"[ A-Za-z*]{0,20}:")
_EXPRESSION = re.compile(r"[a-z_]+(?:\.[A-Za-z_]+)+(?:[\[(].*)?|[A-Za-z_]+[\[(].*")


def label_pattern(fields: Fields) -> str:
    """Matches a personal field's name (group 1) and what leads from it to a value (group 2)."""
    names = sorted(
        "[ _-]?".join(re2.escape(word) for word in key_words(name))
        for name in fields.kinds
        if fields.of_label(name) and name.isascii()
    )
    return rf"((?i:{'|'.join(names)})\d?)({_LINK})"


def labelled_value(
    fields: Fields, text: str, label: tuple[int, int], value_start: int
) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of the value after a label, if there is one."""
    name, link = text[label[0] : label[1]], text[label[1] : value_start]
    before = text[max(0, label[0] - 40) : label[0]]
    prefix = _LABEL.findall(before)[0] or before[-3:].rpartition("IP ")[1]
    kind = fields.of_label(prefix + name)
    if kind is None:
        return
    limit = value_start + _LONGEST_VALUE
    if found := _QUOTED.match(text, value_start, limit):
        start, end = found.span(found.lastindex or 0)
    else:
        is_assigned = link == "=" or (kind not in _UNQUOTED and link != " is ")
        found = _ASSIGNED.match(text, value_start, limit) if is_assigned else None
        if not found and kind in _UNQUOTED:
            found = _UNQUOTED[kind].match(text, value_start, limit)
        if not found and kind == "secret" and link != " is ":
            found = _LAST_ON_ITS_LINE.match(text, value_start, limit)
        # `first_name=first_name` is code.
        if not found or fields.of_label(found[0]) == kind or _is_code(text, found, kind, link):
            return
        start, end = found.span()
    if fits(kind, text[start:end]) and text[start] not in "{<$":
        yield start, end, kind


def _is_code(text: str, value: re.Match[str], kind: str, link: str) -> bool:
    """A type, an expression, or the label on the next line of an empty form."""
    following = text[value.end() : value.end() + 2]
    if "\n" in link and _NEXT_LABEL.match(text, value.end()):
        return True
    if _EXPRESSION.fullmatch(value[0]):
        return True
    return kind != "secret" and re.match(r"[\[(<_]|\.[A-Za-z]", following) is not None
