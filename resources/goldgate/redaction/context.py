"""What the words around a number say about it."""

import re

from goldgate.redaction.decoding import MASK

_LOOK_BACK = 40
_THINGS = (
    r"order|invoice|tracking|ticket|sku|isbn|ean|upc|gtin|serial|item|product|part|booking|"
    r"reservation|confirmation|transaction|txn|shipment|case|request|trace|span|"
    r"job|amount|total|price|balance|cost|size|bytes|count|seed|timestamp|epoch|cents|subtotal|"
    r"variant|catalog|catalogue|barcode|article|quantity|views|population|revenue|duration|"
    r"ndc|rx|batch"
)
_THING_WORDS = frozenset(_THINGS.split("|")) | {"reference", "ref"}
_SOFTWARE = "version|build|firmware|sdk|browser|chrome|chromium|edge|firefox|opera|safari|webview"
_VERSION_WORDS = frozenset({"v", "ver", "release", *_SOFTWARE.split("|")})
_UPDATE_WORDS = frozenset({"upgrade", "upgraded", "update", "updated", "section"})
_FILLERS = frozenset(
    {"id", "ids", "number", "num", "no", "no.", "code", "is", "was", "to", "from", "of"}
)
_WORD = re.compile(r"no\.|[^\W_]+|[,.;!?\n]")

THING_KEY = re.compile(rf"(?:^|_)(?:{_THINGS}|{_SOFTWARE})s?(?:_(?:id|number|no|code)s?)?$")
_ID = re.compile(r"(?:\b|_)(?<!caller.)(?:ids?\W{0,4}|id is )$|#$", re.IGNORECASE)
_PRODUCT = re.compile(r"(?:^\W*| )[A-Z]\w+/$")
_PHONE = re.compile(r"\bphone|\btel|call|mobile|\bcell|\bfax|whatsapp|\bsms|\btext|reach")
_LABEL = re.compile(r"(?:phone|tel|mobile|cell|fax|card|ssn|call)[-.]?$", re.IGNORECASE)
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z0-9]|[A-Za-z0-9]-|\d\.)$")
_JOINED_AFTER = re.compile(r"(?!(?:x|ext)\.? ?\d{1,5}\b)[A-Za-z0-9]|[-.]\d|-[0-9a-f]{4}-")


def _before(text: str, start: int) -> str:
    return text[max(0, start - _LOOK_BACK) : start].rpartition(MASK)[2]


def _subject(before: str) -> str:
    """The last word that says something: "order" in "my order number is"."""
    words = reversed(_WORD.findall(before.lower()))
    return next((word for word in words if word not in _FILLERS), "")


def follows_thing(text: str, start: int) -> bool:
    """As in "order no. 4155552671", or "$4155552671"."""
    before = _before(text, start)
    if before.rstrip(" ").endswith(("$", "€", "£", "¥")):
        return True
    subject = _subject(before)
    return subject in _THING_WORDS or subject.removesuffix("s") in _THING_WORDS


def follows_id(text: str, start: int) -> bool:
    return _ID.search(_before(text, start)) is not None


def follows_version(text: str, start: int) -> bool:
    """As in "version 1.2.3.4", "pkg==1.2.3.4" or "Chrome/120.0.0.0"."""
    before = _before(text, start)
    if before.endswith("/"):
        return _PRODUCT.search(before) is not None
    subject, is_small = _subject(before), text[start + 1] == "."
    return (
        before.endswith(("==", "~="))
        or subject in _VERSION_WORDS
        or (subject in _UPDATE_WORDS and is_small)
    )


def follows_phone_word(text: str, start: int) -> bool:
    return _PHONE.search(_before(text, start).lower()) is not None


def starts_alone(text: str, start: int) -> bool:
    """False inside something longer: a UUID, a decimal, `ORD-4155552671`."""
    return not (
        text[start] not in "+("
        and _JOINED_BEFORE.search(text[max(0, start - 2) : start])
        and not _LABEL.search(text[max(0, start - 7) : start])
    )


def ends_alone(text: str, end: int) -> bool:
    return not _JOINED_AFTER.match(text, end)
