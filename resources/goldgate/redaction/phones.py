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

GROUPED = r"[+(]{0,2}\d(?:[ ()./-]{0,3}\d){6,16}"
# Whatever the country, little else is written with a leading zero or a bracket, and in groups.
ANY_COUNTRY = (
    r"(?:\+\d{1,3}(?: ?\(0\) ?\d{1,4}| \d)?|\(\d{2,5}\) ?\d{2,5}|\b0\d{1,4})(?:[ .-]\d{2,8}){1,5}"
)
EXTENSION = re.compile(r"( ?(?:x|ext\.?) ?)(\d{1,5})\b")

_GROUP = re.compile(r"\d+")
_DATE_OR_AMOUNT = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?![-/.]?\d)|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d\b|\+?\d+\.\d+$"
    r"|[1-9]\d{0,2}(?:\.\d{3})+$|[1-9]\d{2,3}(?: ?/ ?\d{2,3}0){1,4}$"  # or radio bands: 900/1800
)
_TIME_OF_DAY = re.compile(r"(?:[01]\d|2[0-3])[0-5]\d")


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
    """As "+44 2079460958", or only the national number if its country is not known."""
    written = EXTENSION.split(written)[0] or written
    number = _parse(written, region)
    if number and not (number.country_code == 1 and written.lstrip("(")[0] == "0"):
        return f"+{number.country_code} {number.national_number}"
    return "".join(_GROUP.findall(written)).lstrip("0") or written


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
        is_a_sum = text[start + 1] == " " and text[max(0, start - 2) : start].strip().isdigit()
        if is_a_sum or text[start - 1 : start].isdigit():
            return None
    elif not context.starts_alone(text, start) or context.follows_thing(text, start):
        return None
    is_announced = context.follows_phone_word(text, start)
    if text[start:end].isdigit() and context.follows_id(text, start):
        return None
    for group in reversed(list(_GROUP.finditer(text, start, end))):
        written = text[start : group.end()]
        if (
            len(written) >= 7
            and context.ends_alone(text, group.end())
            and _is_phone(written, region, is_announced)
        ):
            return _span(region, text, start, group.end(), is_doubtful=written.isdigit())
    return None


def check_called_phone(region: str, text: str, start: int, end: int) -> Span | None:
    """The text calls it a phone number, so it need not be one of any known country."""
    if _DATE_OR_AMOUNT.match(text[start:end]):
        return None
    if text[start] == "(" and text[start + 1 : end].isdigit():  # as in "the phone (4155552671)"
        return check_phone(region, text, start + 1, end)
    known = check_phone(region, text, start, end)
    # Digits after a whole number are something else, as in "+44 20 7946 0958 24 hours".
    if known and (known.end >= end or text[start] != "0"):
        return known._replace(is_doubtful=False)
    return _span(region, text, start, end, False) if context.ends_alone(text, end) else None


def check_foreign_phone(region: str, text: str, start: int, end: int) -> Span | None:
    written, groups = text[start:end], _GROUP.findall(text, start, end)
    is_laid_out_so = len(groups) > 1 and 9 <= len("".join(groups)) + (text[start] == "(") <= 14
    if (
        not is_laid_out_so
        or _is_timetable(groups)
        or _DATE_OR_AMOUNT.match(written)
        or re.fullmatch(r"\d+[.-]\d{1,4}", written)
    ):
        return None
    is_alone = context.starts_alone(text, start) and context.ends_alone(text, end)
    is_continued = (
        re.search(r"\d[ :)]$", text[max(0, start - 2) : start]) or text[end : end + 1] == ":"
    )
    if (
        not is_alone
        or is_continued
        or context.follows_thing(text, start)
        or context.follows_id(text, start)
    ):
        return None
    return _span(region, text, start, end, is_doubtful=True)


def _is_timetable(groups: list[str]) -> bool:
    """As in "0715 0940 1230"."""
    return len(groups) > 2 and groups == sorted(groups) and all(map(_TIME_OF_DAY.fullmatch, groups))


def _span(region: str, text: str, start: int, end: int, is_doubtful: bool) -> Span:
    extension = EXTENSION.match(text, end)
    identity = phone_identity(text[start:end], region)
    return Span(start, extension.end() if extension else end, "phone", identity, is_doubtful)
