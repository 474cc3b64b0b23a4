"""Tells phone numbers from other digits, with `phonenumbers`."""

import re
from functools import lru_cache

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat

from goldgate.redaction import context
from goldgate.redaction.spans import Span

INTERNATIONAL = r"(?:\+ ?|\b00|\b011[ -])\(?[1-9](?:[ ().+/-]{0,3}\d){6,16}"
# No area code begins with 0 or 1, which spares us a look at every Unix time.
_NORTH_AMERICAN = (
    r"(?:1[ .+-]?)?(?:(?:\(\d{3}\)|[2-9]\d\d)[ .+/-]?\d{3}[ .+-]?|\d{3}[ .-]\d{3}[ .-])\d{4}"
)
_NATIONAL = r"\(?\b\d(?:[ ()./-]{0,2}\d){6,13}"

_GROUP = re.compile(r"\d+")
_DATE_OR_AMOUNT = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?![-/.]?\d)|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d\b|\+?\d+\.\d+$"
    r"|[1-9]\d{0,2}(?:\.\d{3})+$"
)


def national_shape(region: str) -> str:
    return _NORTH_AMERICAN if phonenumbers.is_nanpa_country(region) else _NATIONAL


@lru_cache(maxsize=4096)
def _parse(written: str, region: str) -> PhoneNumber | None:
    """The number, if it has a possible length."""
    # In a query string `+` is a space, and 00 dials abroad from most countries.
    dialled = re.sub(r"^00", "+", written[0] + written[1:].replace("+", " "))
    try:
        number = phonenumbers.parse(dialled, region)
    except phonenumbers.NumberParseException:
        return None
    reason = phonenumbers.is_possible_number_with_reason(number)
    return number if reason == phonenumbers.ValidationResult.IS_POSSIBLE else None


def phone_identity(written: str, region: str) -> str:
    if number := _parse(written, region):
        return f"+{number.country_code}{number.national_number}"
    return "".join(_GROUP.findall(written)) or written


def _is_dialled_so(written: str, number: PhoneNumber) -> bool:
    """Whether the digits include the trunk prefix, where people of that country write one."""
    digits = "".join(_GROUP.findall(written))
    usual = "".join(_GROUP.findall(phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)))
    is_indian_mobile = number.country_code == 91 and len(digits) == 10 and digits[0] >= "6"
    return digits.endswith(usual) or is_indian_mobile


@lru_cache(maxsize=4096)
def _is_phone(written: str, region: str, is_announced: bool) -> bool:
    if _DATE_OR_AMOUNT.match(written) or not (number := _parse(written, region)):
        return False
    if written.startswith("00") and written.isdigit():  # more often a zero-padded id
        return is_announced
    if _looks_like_one(written, number, is_announced):
        return True
    is_plain = is_announced or written.startswith(("+", "0")) or number.country_code == 1
    return phonenumbers.is_valid_number(number) and (is_plain or _is_dialled_so(written, number))


def _looks_like_one(written: str, number: PhoneNumber, is_announced: bool) -> bool:
    """A mistyped number is still someone's, if it is laid out as only phone numbers are."""
    if written[0] == "+":
        return len(str(number.national_number)) >= 9
    if number.country_code == 1:
        return is_announced or len(_GROUP.findall(written)) >= 3
    return is_announced and len(written) >= 10


def check_phone(region: str, text: str, start: int, end: int) -> Span | None:
    """The longest run of whole digit groups from `start` that is a phone number."""
    if text[start] == "+":
        if text[start - 1 : start].isdigit():
            return None
    elif not context.starts_alone(text, start) or context.follows_thing(text, start):
        return None
    is_announced = context.follows_phone_word(text, start)
    for group in reversed(list(_GROUP.finditer(text, start, end))):
        written = text[start : group.end()]
        if (
            len(written) >= 7
            and context.ends_alone(text, group.end())
            and _is_phone(written, region, is_announced)
        ):
            is_doubtful = written.isdigit() and not is_announced
            return Span(start, group.end(), "phone", phone_identity(written, region), is_doubtful)
    return None
