"""What takes a value's place: a made-up value in the same format, or else a pseudonym.

Each format has a mark, such as a reserved range, by which the second scan knows it for ours.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator
from hashlib import blake2b, shake_256
from typing import NamedTuple

from stdnum import iban, luhn

from goldgate.redaction.addresses.vocabulary import POSTCODE
from goldgate.redaction.dates import MONTHS, as_date, ordinal_ending
from goldgate.redaction.phones import EXTENSION
from goldgate.redaction.shapes import compact
from goldgate.redaction.spans import Span

_LETTERS = "bcdfghjkmnpqrstv"
DOMAIN = "@redacted.example.net"
_OUR_EMAIL = re.compile(f"x[{_LETTERS}]{{10}}{re.escape(DOMAIN)}")
_NETWORKS = {
    4: ipaddress.ip_network("198.18.0.0/15"),  # RFC 2544
    6: ipaddress.ip_network("2001:db8:ffff::/96"),  # RFC 3849
}
# 555-0100 to 555-0199 is kept for fiction in every area. These are among the least used.
_AREAS = (
    *(218, 228, 231, 252, 276, 308, 320, 325, 336, 364, 406, 417, 419, 430, 432, 434, 479, 507),
    *(539, 541, 570, 573, 575, 580, 605, 606, 620, 641, 660, 662, 681, 701, 712, 731, 785, 906),
)
# Kept for drama by Ofcom and Arcep, by country code, first digit and length.
_DRAMA = {
    ("44", "7", 10): "7700900",
    ("44", "1", 10): "1914980",
    ("44", "2", 10): "2079460",
    **{("33", first, 9): "63998" for first in "67"},
    **{("33", first, 9): "19900" for first in "12345"},
}
_ELSEWHERE = "5550"
_OUR_PHONE = re.compile(rf"(?:{_ELSEWHERE}|7700900|1914980|2079460)\d{{3}}|(?:63998|19900)\d{{4}}")
# How the card networks' own test numbers begin.
_TEST_CARDS = {"34": "378282", "37": "378282", "35": "353011", "3": "305693", "6": "601111"}
_TEST_CARDS |= {"5": "555555", "2": "555555", "": "400000"}
_CARD_MARK = "99"
_OUR_CARDS = tuple(prefix + _CARD_MARK for prefix in _TEST_CARDS.values())
_FIRST_YEAR, _YEARS = 1910, 6
_DATE_PART = re.compile(r"(\d+)(st|nd|rd|th)?|([A-Za-z]{3,})")
_SHORT_MONTHS = [name[:3].lower() for name in MONTHS]


class _Seed(NamedTuple):
    key: bytes
    kind: str

    def number(self, identity: object) -> int:
        """As secret as the key, and long enough for any format."""
        return int.from_bytes(shake_256(self._digest(identity)).digest(64))

    def digits(self, identity: object, count: int) -> str:
        return str(self.number(identity) % 10**count).zfill(count) if count > 0 else ""

    def letters(self, identity: object) -> str:
        return "".join(_LETTERS[byte % 16] for byte in self._digest(identity)[:10])

    def _digest(self, identity: object) -> bytes:
        return blake2b(f"{self.kind}:{identity}".encode(errors="replace"), key=self.key).digest()


def stand_in(key: bytes, span: Span, written: str) -> str:
    """One value gets one stand-in, laid out as it was `written` here."""
    seed, make = _Seed(key, span.kind), _MAKERS.get(span.kind)
    made = make(seed, span.identity, written) if make else None
    if made and made != written:
        return made
    return f"[{span.kind.upper()}_{seed.letters(span.identity)}]"


def is_surrogate(span: Span, written: str) -> bool:
    match span.kind:
        case "email":
            return _OUR_EMAIL.match(span.identity) is not None
        case "ip_address":
            address = ipaddress.ip_address(span.identity)
            return address in _NETWORKS[address.version]
        case "birth_date":
            born = as_date(written)
            return born is not None and 0 <= born.year - _FIRST_YEAR < _YEARS
        case "iban" if _is_iban(span.identity):
            return _is_marked(span.identity[4:])
        case "address":
            return _is_postcode(written) and _is_marked(compact(written))
    # Away from its field, a number of one kind may be read as another.
    code = compact(written)
    is_ours = _is_marked(code) or code.startswith(_OUR_CARDS) or _OUR_PHONE.search(code)
    return span.kind in _MAKERS and bool(is_ours)


def _filled(written: str, characters: str) -> str | None:
    """The text with these in place of its last letters and digits."""
    places = [at for at, each in enumerate(written) if each.isalnum()][-len(characters) :]
    if len(places) < len(characters):
        return None
    result = list(written)
    for at, character in zip(places, characters, strict=True):
        result[at] = character.lower() if written[at].islower() else character
    return "".join(result)


def _marked(code: str, number: int) -> Iterator[str]:
    """A code of the same shape, whose first letters are ZZ and whose first digits are nines."""
    nines, zeds = max(2, sum(map(str.isdigit, code)) // 3), 2
    for character in code:
        number, drawn = divmod(number, 80)
        if character.isdigit():
            yield "9" if (nines := nines - 1) >= 0 else str(drawn % 10)
        else:
            yield "Z" if (zeds := zeds - 1) >= 0 else "ABD"[drawn % 3]


def _is_marked(code: str) -> bool:
    pairs = zip(code, _marked(code, 0), strict=True)
    return any(map(str.isdigit, code)) and all(has == mark for has, mark in pairs if mark in "9Z")


def _code(seed: _Seed, identity: str, written: str) -> str | None:
    code = compact(identity)
    if code != compact(written) or not code.isascii() or not any(map(str.isdigit, code)):
        return None
    return _filled(written, "".join(_marked(code, seed.number(code))))


def _is_postcode(written: str) -> bool:
    return re.fullmatch(POSTCODE, written.upper()) is not None


def _postcode(seed: _Seed, identity: str, written: str) -> str | None:
    return _code(seed, identity, written) if _is_postcode(written) else None


def _email(seed: _Seed, identity: str, written: str) -> str:
    # After a backslash or a per cent sign, some letters would read as an escape. Not so x.
    return f"x{seed.letters(identity)}{DOMAIN}"


def _phone(seed: _Seed, identity: str, written: str) -> str | None:
    """Drawn from the national number alone, so that it matches with or without a country code."""
    country, _, national = identity.rpartition(" ")
    written, *extension = EXTENSION.split(written, maxsplit=1)
    if not national.isdigit() or not 7 <= len(national) <= 15 or not compact(written).isdigit():
        return None
    if country == "+1" and len(national) == 10:
        prefix = f"{_AREAS[seed.number(national) // 100 % len(_AREAS)]}55501"
    elif not (prefix := _DRAMA.get((country[1:] or "44", national[0], len(national)), "")):
        kept = national[: min(1, len(national) - 7)]
        prefix = kept + seed.digits(f"area {national}", len(national) - 7 - len(kept)) + _ELSEWHERE
    number = _filled(written, prefix + seed.digits(national, len(national) - len(prefix)))
    if number and extension:
        return number + extension[0] + "9" * len(extension[1])
    return number


def _card(seed: _Seed, identity: str, written: str) -> str | None:
    if len(identity) < 12 or not identity.isdigit():
        return _code(seed, identity, written)
    prefix = next(test for first, test in _TEST_CARDS.items() if identity.startswith(first))
    number = prefix + _CARD_MARK + seed.digits(identity, len(identity) - 9)
    return _filled(written, number + luhn.calc_check_digit(number))


def _is_iban(number: str) -> bool:
    return re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]{8,30}", number, re.ASCII) is not None


def _iban(seed: _Seed, identity: str, written: str) -> str | None:
    if not _is_iban(identity):
        return _code(seed, identity, written)
    country, account = identity[:2], "".join(_marked(identity[4:], seed.number(identity)))
    return _filled(written, country + iban.calc_check_digits(f"{country}00{account}") + account)


def _ip_address(seed: _Seed, identity: str, written: str) -> str:
    network = _NETWORKS[6 if ":" in identity else 4]
    return str(network[seed.number(identity) % network.num_addresses])


def _birth_date(seed: _Seed, identity: str, written: str) -> str | None:
    """Day and month are replaced number for number, as 04/05 does not say which is which."""
    if (born := as_date(identity)) is None:
        return None
    low, high = sorted((born.month, born.day))
    number = seed.number((born.year, low, high))
    year, new_low = _FIRST_YEAR + number % _YEARS, number // _YEARS % 12 + 1
    other = number // 1000
    new_high = 13 + other % 16 if high > 12 else (new_low + other % 11) % 12 + 1
    new = {high: new_high, low: new_low}
    if re.fullmatch(r"\d{8}", written):
        return f"{year}{new.get(int(written[4:6]), 1):02}{new.get(int(written[6:]), 1):02}"
    return _dated(written, year, new)


def _dated(written: str, year: int, new: dict[int, int]) -> str | None:
    parts = [
        part
        for part in _DATE_PART.finditer(written)
        if part[1] or part[3][:3].lower() in _SHORT_MONTHS
    ][:3]
    if len(parts) < 3:
        return None
    year_part = parts[0] if len(parts[0][1] or "") == 4 else parts[2]
    is_padded = ", " not in written and all(len(part[1] or "") > 1 for part in parts)
    for part in reversed(parts):
        if part is year_part:
            text = str(year)
        elif part[3]:
            month = MONTHS[new.get(_SHORT_MONTHS.index(part[3][:3].lower()) + 1, 1) - 1]
            text = month if part[3].title() in MONTHS else month[:3]
        else:
            value = new.get(int(part[1]), 1)
            text = str(value).zfill(2 if is_padded or part[1][0] == "0" else 1)
            text += ordinal_ending(value) if part[2] else ""
        written = written[: part.start()] + text + written[part.end() :]
    return written


_MAKERS: dict[str, Callable[[_Seed, str, str], str | None]] = {
    "email": _email,
    "phone": _phone,
    "card": _card,
    "iban": _iban,
    "national_id": _code,
    "ip_address": _ip_address,
    "birth_date": _birth_date,
    "address": _postcode,
}
