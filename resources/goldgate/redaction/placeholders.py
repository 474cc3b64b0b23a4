"""What a personal field may hold in place of data: a blank, a type, or help text."""

import re

from goldgate.redaction.lexicon import GRAMMAR, look_up, words

_BLANKS = words(
    "n/a na none null nil undefined unknown true false redacted yes no user human customer guest "
    "anonymous string str text int integer number bool boolean date any object optional required "
    "varchar name firstname lastname surname"
)
_TYPE = re.compile(
    r"(?:Optional|List|list|Union|Annotated|Mapped|VARCHAR|varchar)[\[(<].*|str \| None"
)
_OF_A_MACHINE = re.compile(
    r"0x[\da-fA-F]{1,16}|\d{1,3}(?:\.\d{1,3}){3}[:/]\d+|[a-z][\w.-]*:\d{2,5}"
)
_WORD = re.compile(r"[^\W_]+")
_INSTRUCTION = words("enter your required provided invalid missing characters digits too must")
_FIELD_WORDS = words("name names surname address field number")
_NUMBERS = ("phone", "card", "iban", "national_id", "birth_date")


def fits(kind: str, value: str) -> bool:
    """False for what a field holds in place of data: `"email": "sent"`, `"dob": "unknown"`."""
    value = value.strip()
    if value.lower() in _BLANKS or not any(map(str.isalnum, value)) or _TYPE.fullmatch(value):
        return False
    if kind == "address" and _OF_A_MACHINE.fullmatch(value):
        return False
    if kind == "email":
        return "@" in value and len(value.split()) == 1
    if kind in _NUMBERS:
        digits = sum(map(str.isdigit, value))
        return (
            len(value) <= 60
            and digits >= (5 if kind == "phone" else 1)
            and not _is_help(kind, value)
        )
    return not _is_help(kind, value) and not (kind == "name" and _is_sentence(value))


def _is_help(kind: str, value: str) -> bool:
    """As in "Enter your last name here": everyday words, one of them about the field."""
    parts = _WORD.findall(value.lower())
    if len(parts) < 2 or not (
        parts[0].isalpha() and (" " in value or "_" in value or "-" in value)
    ):
        return False
    # A weak password is made of such words too, so only an instruction excuses one.
    signs = _INSTRUCTION if kind == "secret" else _INSTRUCTION | _FIELD_WORDS
    return not signs.isdisjoint(parts) and all(
        len(part) < 3 or (part.isalpha() and look_up(part).is_everyday)
        for part in parts
        if part not in _BLANKS
    )


def _is_sentence(value: str) -> bool:
    """Any name in one is left to the search of prose."""
    parts = _WORD.findall(value.lower())
    return (
        len(parts) > 2
        and any(len(part) > 1 and part in GRAMMAR for part in parts[1:-1])
        and (len(parts) > 6 or all(look_up(part).is_everyday for part in parts))
    )
