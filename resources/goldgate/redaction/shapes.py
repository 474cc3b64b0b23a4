"""Personal data that has a shape: an RE2 expression finds candidates and a check confirms them."""

import ipaddress
import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from stdnum import luhn, numdb
from stdnum.br import cpf
from stdnum.cn import ric
from stdnum.es import dni, nie
from stdnum.fr import nir
from stdnum.in_ import aadhaar, pan
from stdnum.iso7064 import mod_97_10
from stdnum.it import codicefiscale
from stdnum.mx import curp
from stdnum.us import itin, ssn

from goldgate.redaction import context, dates, phones
from goldgate.redaction.lexicon import Reading, look_up, words
from goldgate.redaction.spans import Span

Check = Callable[[str, int, int], Span | None]


class Shape(NamedTuple):
    kind: str
    pattern: str
    """Its first group, if it has one, is the candidate."""
    check: Check
    is_retried: bool = False
    """Whether a true match may begin inside a rejected one. Only for patterns of bounded length."""
    sign: str | None = None
    """A simpler pattern that every match contains, for the pass that looks for all shapes."""


_SEPARATORS = re.compile(r"[\W_]+")


def compact(written: str) -> str:
    return _SEPARATORS.sub("", written).upper()


_FILE_NAME = re.compile(r"@[1-4]x\.(?:png|jpe?g|gif|webp|svg)$|^git@")
_CARD_NETWORKS = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5\d|6\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}"
    r"|(?:5[06-8]|6\d)\d{10,17}|(?:1800|2131)\d{11}"
)
_LAID_OUT_AS_A_CARD = re.compile(r"(?<!\d )(?:4\d|5[1-5])\d\d([ -])\d{4}\1\d{4}\1\d{4}(?! \d{4})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4}")
_SHORTEST_ACCOUNT = 13
_WORD_END = re.compile(r"[^\W_]\b", re.ASCII)
_OTHER_SCRIPT = "[\u0370-\u052f]"
_AMID_OTHER_SCRIPT = re.compile(
    rf"(?:{_OTHER_SCRIPT}+(?=[A-Za-z]))?(.+?)(?:(?<=[A-Za-z]){_OTHER_SCRIPT}+)?"
)
_NETWORK = re.compile(r"\.0/\d\d?\b")
_PUBLIC_RESOLVERS = words("8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9")
_MACHINE_LOGIN = re.compile(r"(?i)user|name|admin|jovyan|jenkins|linuxbrew|vscode|\.\w{1,4}$")
_IN_OTHER_SCRIPTS = {
    kind: re.compile(rf"(?i)(?:{called})[^\d\n]{{0,8}}\Z")
    for kind, called in {
        "phone": r"电话|手机|電話|手機|携帯|전화|휴대폰|телефон|(?<!\w)тел(?!\w)|τηλ"
        r"|फ़?ोन|मोबाइल|ফোন|هاتف|جوال|טלפון|โทร",
        "national_id": "паспорт|снилс|护照|護照|身份证|身分證|여권|パスポート",
        "birth_date": "родил|рождения|生日|出生|生年月日|생년월일",
    }.items()
}


def _email(text: str, start: int, end: int) -> Span | None:
    if not text[start:end].isascii() and (inner := _AMID_OTHER_SCRIPT.fullmatch(text, start, end)):
        start, end = inner.span(1)
    written = text[start:end]
    return None if _FILE_NAME.search(written) else Span(start, end, "email", written.lower())


def _secret(text: str, start: int, end: int) -> Span | None:
    written = text[start:end]
    is_placeholder = written[0] in "<{$*" or re.fullmatch(r"[A-Z_]+_[A-Z_]+|[a-z-]{12,}", written)
    return None if is_placeholder else Span(start, end, "secret", written)


def _longest_valid(
    kind: str, is_valid: Callable[[str], bool], text: str, start: int, end: int
) -> Span | None:
    """Drops trailing groups, such as a card's expiry date, until the check digits hold."""
    if not context.starts_alone(text, start):
        return None
    for last in reversed(list(_WORD_END.finditer(text, start, end))):
        if len(number := compact(text[start : last.end()])) < _SHORTEST_ACCOUNT:
            break
        if context.ends_alone(text, last.end()) and is_valid(number):
            return Span(start, last.end(), kind, number)
    return None


def _card(text: str, start: int, end: int) -> Span | None:
    def is_card(number: str) -> bool:
        return bool(_CARD_NETWORKS.fullmatch(number) and luhn.is_valid(number))

    if " + " in text[start:end]:  # a sum
        return None
    span = _longest_valid("card", is_card, text, start, end) or _mistyped_card(text, start)
    if span and text[start : span.end].isdigit() and context.follows_thing(text, start):
        return None
    return span


def _mistyped_card(text: str, start: int) -> Span | None:
    """With one digit wrong it still gives the card away, and little else is laid out so."""
    found = _LAID_OUT_AS_A_CARD.match(text, start)
    if not found or context.follows_thing(text, start) or context.follows_id(text, start):
        return None
    is_alone = context.starts_alone(text, start) and context.ends_alone(text, found.end())
    return Span(*found.span(), "card", compact(found[0]), is_doubtful=True) if is_alone else None


def _is_iban(number: str) -> bool:
    """`stdnum.iban` would search its registry of countries anew for each number."""
    is_whole = len(number) == _iban_length(number[:2])
    return is_whole and bool(mod_97_10.is_valid(number[4:] + number[:4]))


@cache
def _iban_length(country: str) -> int | None:
    [(_, registered)] = numdb.get("iban").info(country)
    return 4 + sum(map(int, re.findall(r"\d+", registered["bban"]))) if registered else None


def _national_id(is_valid: Callable[[str], bool], text: str, start: int, end: int) -> Span | None:
    number = compact(text[start:end])
    if _DATE.fullmatch(text, start, end):
        return None
    if context.starts_alone(text, start) and context.ends_alone(text, end) and is_valid(number):
        return (
            None if context.follows_thing(text, start) else Span(start, end, "national_id", number)
        )
    return None


def _called(kind: str, fewest_digits: int, text: str, start: int, end: int) -> Span | None:
    """The text says what the number is, so it needs no check digit."""
    number = compact(text[start:end])
    is_long_enough = sum(map(str.isdigit, number)) >= fewest_digits
    if not is_long_enough or _DATE.fullmatch(text, start, end) or not context.ends_alone(text, end):
        return None
    return Span(start, end, kind, number)


def _called_in_other_script(
    kind: str, check: Check, text: str, start: int, end: int
) -> Span | None:
    is_called = _IN_OTHER_SCRIPTS[kind].search(text, max(0, start - 24), start)
    return check(text, start, end) if is_called else None


def _password(text: str, start: int, end: int) -> Span | None:
    value = text[start:end]
    fewest_digits = 2 if value.isalnum() else 1  # "password Argon2id" names a method.
    is_mixed = not value.isupper() and sum(map(str.isdigit, value)) >= fewest_digits
    return Span(start, end, "secret", value) if is_mixed else None


def _home_folder(text: str, start: int, end: int) -> Span | None:
    """A login is made from its owner's name, unless it is a machine's, such as `runner`."""
    parts = map(look_up, re.findall(r"[^\W\d_]+", text[start:end]))
    is_named = any(
        (part.is_given or part.reading in (Reading.NAME, Reading.RARE)) and not part.is_thing
        for part in parts
    )
    if not is_named or _MACHINE_LOGIN.search(text, start, end):
        return None
    return Span(start, end, "name", text[start:end])


def _ip_address(text: str, start: int, end: int) -> Span | None:
    written = text[start:end]
    try:
        address = ipaddress.ip_address(written)
    except ValueError:
        return None
    if address.version == 4:
        is_longer = re.search(rf"\d\.{written}|{written}\.\d", text[max(0, start - 2) : end + 2])
        is_network = written.endswith(".0.0.0") or _NETWORK.match(text, end - 2) is not None
        is_nobodys = is_network or address.is_reserved or written in _PUBLIC_RESOLVERS
        is_other = bool(is_longer) or is_nobodys or context.follows_version(text, start)
    else:  # `items[1::2]` and `Face::add` parse as addresses too
        is_other = not re.search(r"\d", written) or not re.search(r"\w{4}", written)
    if is_other or address.is_loopback or address.is_unspecified or address.is_multicast:
        return None
    return Span(start, end, "ip_address", str(address))


_SECRETS = (
    r"\b(?:sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}|lsv2_\w{20,}|ls__\w{16,}"
    r"|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|A[KS]IA[0-9A-Z]{16}\b|AIza[\w-]{35}"
    r"|ya29\.[\w-]{20,}|x(?:ox[a-z]|app)-[\w-]{10,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}"
    r"|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}|SG\.[\w-]{22}\.[\w-]{43}"
    r"|hooks\.slack\.com/services/[\w/]+|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*)",
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[^-\x00]|-[^-\x00])*(?:-----END [A-Z ]+-----)?",
    r"\b(?i:bearer|authorization\W{1,4}(?:basic|token)) +([\w.~+/-]{12,}=*)",
    r"\b(?i:token|cookie) ?[:=] ?(?:\w+=)?([A-Za-z]*\d[\w.~+/-]{8,})",
    r"--(?:password|passwd|api-key|token) ['\"]?([A-Za-z]*\d[^\s'\"\x00]{4,})",
    r"://[^\s:/@\x00]*:([^\s/@\x00]+)@",
)
_NATIONAL_IDS: dict[str, Callable[[str], bool]] = {
    r"\d{3}-\d\d-\d{4}": bool,
    r"\d{3}[ .]\d\d[ .]\d{4}": lambda number: ssn.is_valid(number) or itin.is_valid(number),
    r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]": bool,  # British numbers have no check digit
    r"\d{3}\.\d{3}\.\d{3}-\d\d": cpf.is_valid,
    r"[XYZ\d]\d{7}-?[A-Z]": lambda number: dni.is_valid(number) or nie.is_valid(number),
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]": codicefiscale.is_valid,
    r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d": nir.is_valid,
    r"([2-9]\d{3} \d{4} \d{4})(?:$|[^ \d]| \D| $)": aadhaar.is_valid,
    r"[A-Z]{3}P[A-Z]\d{4}[A-Z]": pan.is_valid,
    r"[1-8]\d{5}(?:19|20)\d{9}[\dX]": ric.is_valid,
    r"[A-Z]{4}\d{6}[HM][A-Z]{5}\w\d": curp.is_valid,
}
# Most countries' numbers are plain digits, known only by what they are called.
_CALLED_NATIONAL_ID = (
    r"\b(?:(?i:ssn|itin|social (?:security|insurance)|national (?:id|insurance)|passport|aadhaar"
    r"|tax id|steuer-?id|bsn|cpf|nhs|pesel|personnummer)|SIN)\b[^\d\n\x00]{0,20}?"
    r"\b([A-Z]{0,2}\d(?:[ .-]?\d){6,14})"
)
# What may stand between a number and the word for it: "my card number, which is", "ring me on".
_LINK = (
    r"(?:[\s:#=*\"'(),.?>-]|\b(?i:numbers?|num|nr|no|is|was|it|s|which|reads|to|at|on|me|us|him"
    r"|her|them|back|my|his|their|our|the|this|new|old|now|still|directly|anytime|please|here"
    r"|as|on file|listed|recorded|es|est|ist|lautet)\b){1,12}?"
)
_CALLED_PHONE = (
    r"\b(?i:(?:tele|cell)?phones?|tel|ph|mobile|mob|cell|fax|whatsapp|landline|hotline|sms"
    r"|call(?:s|ed|ing)?|ring|dial|text(?:s|ed)?|messages?|reach(?:ed|able)?|contact(?:ed)?"
    r"|answer(?:s|ing)?|(?:my|his|her|their|home|work) number|(?:home|work|office|desk|direct) ?:"
    rf"|telefon\w*|tXlXphone|telXfono|tXl|mXvil|celular|handy){_LINK}({phones.GROUPED})"
)
_CALLED_CARD = (
    rf"\b(?i:card|cc|visa|mastercard|amex|maestro|carte|tarjeta|\w*karte){_LINK}"
    r"(\d{4}(?:[ -]?\d{4}){2}(?:[ -]?\d{3,4})?|\d{12,19})\b"
)
_CALLED_LICENCE = (
    r"\b(?:(?i:licen[cs]e|permit|passport|(?:id|identity|health|insurance) card|medicare"
    r"|tax file|dni|pasaporte|passeport|passaporto|passaporte|\w*ausweis(?:nummer)?)"
    r"|DL|NI|NINO|NIE|NIF)"
    rf"{_LINK}\b([A-Za-z\d]*\d[A-Za-z\d]*(?:-[A-Za-z\d]+| \d{{2,}}[A-Z]*\b)*"
    rf"|[A-Z]{{1,5}}[ -]\d[\dA-Z-]*(?: \d{{2,}}\b)*)"
)
_CALLED_ACCOUNT = (
    r"\b(?i:(?:bank|checking|savings|current) account|account (?:number|no)|acct|a/c|routing"
    rf"|sort code|iban|konto(?:nummer)?){_LINK}"
    r"(\d(?:[ -]?\d){5,19})"
)
# A bare "account" may be a shop's or a cloud's, but after a bank's code it is the bank's.
_ACCOUNT_AFTER_BANK = (
    rf"\b(?i:sort code|routing|bsb){_LINK}\d[\d -]{{5,10}}\W{{0,3}}"
    rf"(?i:(?:and )?acc(?:ount)?){_LINK}(\d{{6,17}})\b"
)
_CALLED_CARD_AFTER = r"\b([3-6]\d{3}(?:[ -]?\d{4}){3}) (?i:(?:is )?(?:my |the )?card)\b"
_CALLED_SECURITY_CODE = rf"\b(?i:cv[vc]2?|security code){_LINK}(\d{{3,4}})\b"
# With no "is" or colon before it, only a mix of letters, digits and signs marks a password.
_CALLED_PASSWORD = r"\b(?i:password|passwd|pwd?) ([A-Za-z][A-Za-z\d!@#$%^&*]{7,63})"
_CALLED_PIN = (
    r"\b(?i:pin|passcode|otp|geheimzahl|(?:one-time|verification) code)(?: code)?"
    rf"{_LINK}(\d{{4,8}})\b"
)
_HOME_FOLDER = (
    r"(?:(?:^|[^\w.])/(?:home|Users)/|\b[A-Z]:[\\/]+Users[\\/\n\r\t]+)([A-Za-z][\w.-]{1,30}\w)"
)
_BIRTH = (
    r"\b(?i:born|birthday|b-?day|birth ?date|date of birth|dob|d\.o\.b|geboren|geburts(?:tag|datum)"
    r"|geboortedatum|naci\w+|nasc(?:i em|im\w+|id[oa]|ita)|nat[oa] il|naissance|nXe? le|fXd[dt]"
    r"|urodz\w+)"
)
_CARD = (
    r"(?:[2-6]\d{3}|1800)"
    r"(?:(?:[ .+-]{0,3}\d{4}){2}[ .+-]{0,3}\d{1,4}(?:[ .+-]?\d{1,3})?|[ .+-]\d{6}[ .+-]\d{4,5})"
)
# To follow a card from each digit that may start one, RE2 needs thousands of states.
_THIRTEEN_DIGITS = r"\d(?:[ .+-]{0,3}\d){12}"
_SEVEN_DIGITS = r"\d(?:[ ()./-]{0,3}\d){6}"
_HEX = "[0-9A-Fa-f]"


def shapes(region: str) -> list[Shape]:
    """Where two match the same text, the earlier names its kind."""
    phone = partial(phones.check_phone, region)
    called_phone = partial(phones.check_called_phone, region)
    any_date = f"{dates.DATE}|{dates.IN_ANY_LANGUAGE}"
    return [
        Shape("email", r"\w[\w.+%-]*(?:'[\w.+-]+)?@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}", _email),
        *(Shape("secret", pattern, _secret) for pattern in _SECRETS),
        Shape("card", _CARD, _card, True, _THIRTEEN_DIGITS),
        Shape(
            "iban",
            r"\b[A-Za-z]{2}\d\d(?:[ +-]?[A-Za-z0-9]{4}){2,7}(?:[ +-]?[A-Za-z0-9]{1,4})?\b",
            partial(_longest_valid, "iban", _is_iban),
            True,
        ),
        Shape(
            "card", _CALLED_CARD, partial(_called, "card", 12), sign=r"\d{4}[ -]?\d{4}[ -]?\d{4}"
        ),
        Shape("card", _CALLED_CARD_AFTER, partial(_called, "card", 16), sign=_THIRTEEN_DIGITS),
        Shape("card", _CALLED_SECURITY_CODE, partial(_called, "card", 3)),
        Shape("secret", _CALLED_PIN, partial(_called, "secret", 4)),
        Shape("secret", _CALLED_PASSWORD, _password),
        Shape("name", _HOME_FOLDER, _home_folder),
        Shape("iban", _ACCOUNT_AFTER_BANK, partial(_called, "iban", 6)),
        Shape("iban", _CALLED_ACCOUNT, partial(_called, "iban", 6)),
        Shape("national_id", _CALLED_LICENCE, partial(_called, "national_id", 5)),
        Shape("national_id", _CALLED_NATIONAL_ID, partial(_national_id, bool)),
        *(
            Shape("national_id", rf"\b{pattern}", partial(_national_id, is_valid))
            for pattern, is_valid in _NATIONAL_IDS.items()
        ),
        Shape("ip_address", r"\b\d{1,3}(?:\.\d{1,3}){3}\b", _ip_address),
        Shape(
            "ip_address",
            rf"\b(?:{_HEX}{{1,4}}:){{7}}{_HEX}{{1,4}}\b"
            rf"|\b(?:{_HEX}{{1,4}}:){{1,6}}:(?:{_HEX}{{1,4}}(?::{_HEX}{{1,4}}){{0,5}}\b)?",
            _ip_address,
        ),
        Shape("birth_date", rf"{_BIRTH}{_LINK}({dates.DATE})", dates.birth_date, sign=_BIRTH),
        Shape(
            "birth_date",
            rf"{_BIRTH}[^\d.!?\n]{{1,40}}?({any_date})",
            dates.early_birth_date,
            sign=_BIRTH,
        ),
        Shape("birth_date", rf"(?i:\bdob|birth\w*)\W{{1,4}}{dates.IN_PYTHON}", dates.birth_date),
        # In the outline that patterns are matched against, a letter of another script is `?`.
        *(
            Shape(
                kind, rf"\?[ :.]{{0,3}}({pattern})", partial(_called_in_other_script, kind, check)
            )
            for kind, pattern, check in (
                ("birth_date", any_date, dates.birth_date),
                ("national_id", r"[A-Z]{0,2}\d(?:[ -]?\d){6,17}", partial(_national_id, bool)),
                ("phone", phones.GROUPED, called_phone),
            )
        ),
        Shape("phone", _CALLED_PHONE, called_phone, sign=_SEVEN_DIGITS),
        Shape("phone", phones.INTERNATIONAL, phone, True),
        Shape("phone", phones.national_shape(region), phone, True),
        Shape("phone", phones.ANY_COUNTRY, partial(phones.check_foreign_phone, region)),
    ]
