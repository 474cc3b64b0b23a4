"""What the words around a number say about it."""

import re

_LOOK_BACK = 40
_THINGS = (
    r"order|invoice|tracking|ticket|sku|isbn|ean|upc|gtin|serial|item|product|part|booking|"
    r"reservation|confirmation|reference|ref|transaction|txn|shipment|case|request|trace|span|"
    r"job|amount|total|price|balance|cost|size|bytes|count|seed|timestamp|epoch"
)
_VERSIONS = r"v|ver|version|build|release|firmware|sdk|section|upgraded?|updated?"
_FILLER = r"(?:[\W_]|ids?|number|num|no|code|is|was|to|from|of)*$"

THING_KEY = re.compile(rf"^ids?$|(?:^|_)(?:{_THINGS}|version)s?(?:_(?:id|number|no|code)s?)?$")
_THING = re.compile(rf"(?<![a-z])(?:{_THINGS})s?{_FILLER}|[$€£¥] ?$", re.IGNORECASE)
_VERSION = re.compile(rf"(?<![a-z])(?:{_VERSIONS}){_FILLER}|[=~]=$|^\W*\w+/$| \w+/$", re.IGNORECASE)
_PHONE = re.compile(r"phone|\btel|call|mobile|\bcell|\bfax|whatsapp|\bsms|\btext|reach", re.I)
_PHONE_LABEL = re.compile(r"(?:phone|tel|mobile|cell|fax|card|ssn|call)[-.]$", re.IGNORECASE)
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z0-9]|[A-Za-z0-9]-|\d\.)$")
_JOINED_AFTER = re.compile(r"(?!(?:x|ext)\.? ?\d{1,5}\b)[A-Za-z0-9]|[-.]\d|-[0-9a-f]{4}-")


def _before(text: str, start: int) -> str:
    return text[max(0, start - _LOOK_BACK) : start]


def follows_thing(text: str, start: int) -> bool:
    """As in "order no. 4155552671"."""
    return _THING.search(_before(text, start)) is not None


def follows_version(text: str, start: int) -> bool:
    """As in "version 1.2.3.4" or "Chrome/120.0.0.0"."""
    return _VERSION.search(_before(text, start)) is not None


def follows_phone_word(text: str, start: int) -> bool:
    return _PHONE.search(_before(text, start)) is not None


def stands_alone(text: str, start: int, end: int) -> bool:
    """False for a part of something longer: a UUID, a decimal, `ORD-4155552671`."""
    if _JOINED_AFTER.match(text, end):
        return False
    return not (
        text[start] not in "+("
        and _JOINED_BEFORE.search(text[max(0, start - 2) : start])
        and not _PHONE_LABEL.search(_before(text, start))
    )
