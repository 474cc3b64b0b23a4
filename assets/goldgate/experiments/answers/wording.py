"""Reduces a text to what it states. Whatever is not known to be mere wording is kept."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

NOT, YES, NO = "<not>", "<yes>", "<no>"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CURRENCIES = {"usd": "$", "dollar": "$", "eur": "€", "euro": "€", "gbp": "£"}
_SMALL_NUMBERS = (
    *("two", "three", "four", "five", "six", "seven"),
    *("eight", "nine", "ten", "eleven", "twelve"),
)
_COURTESY = (
    r"hi|hello|good news|of course|certainly|no problem|unfortunately|please|thanks|thank you"
    r"|(?:i'm |i am |we're |we are )?sorry|have a (?:nice|great|good) day"
    r"|(?:i )?hope (?:this|that) helps|is there anything else(?: i can help(?: you)? with)?"
    r"|(?:please )?let (?:me|us) know if you (?:need anything else|have any (?:other )?questions)"
    r"|您好|你好|谢谢|謝謝|好的|抱歉|こんにちは|ありがとうございます|ขอบคุณ(?:ครับ|ค่ะ)?"
)
_NEGATIONS = (
    r"\b(?:not|never|no|nicht|kein(?:e[mnrs]?)?|pas|não|non|niet|geen|не)\b"
    r"|ません|ない|ไม่|不|[没沒]有?|未"
)
# Politeness, and particles whose absence changes no fact.
_PARTICLES = (
    r"(?:いたし|致し|し)?ます|(?:いたし|致し|し)(?=ません)|です|でございます|[おご](?=\p{Han})|[ねよ]$"
    r"|นะ(?=ครับ|คะ)|ครับ|ค่ะ|คะ$|[的吧啊呢哦请請]|(?<=已)[经經]|(?<=[将將])[会會]"
)
_REWRITES = [
    (regex.compile(pattern, regex.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\bwon't\b", "will not"),
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"n't\b", " not"),
        (r"'ll\b", " will"),
        (r"'ve\b", " have"),
        (r"(?:'re|'m|(?<=\b(?:it|that|there|he|she))'s)\b", " is"),
        (r"\b(?:i|we) have\b(?= (?:not )?\w+ed\b)|\b(?:has|have)(?=(?: not)? been\b)", ""),
        (r"\b(?:do|does)(?= not\b)|\b(?:ne|n')\b(?=.{1,30}\bpas\b)", ""),
        (r"\bper ?cent\b", "%"),
        (r"\b(?:minus|negative) (?=\p{Sc}?\d)", "-"),
        (_PARTICLES, " "),
        (r"[将將會]", "会"),
        ("您", "你"),
        (_NEGATIONS, " \x00 "),
    )
]
_FILLER = frozenset({"a", "an", "the", "is", "are", "am", "be", "been"})

_CLAUSE_END = regex.compile(r"(?<=[.!;?,:])\s+|(?<=[。、?!;])|(?<=\D[,:])|\n")
_COURTEOUS = regex.compile(rf"\W*(?:{_COURTESY})\W*", regex.IGNORECASE)
_BARE_ANSWER = regex.compile(
    r"\W*(?:(?<yes>yes|true|ja|oui|sí|sim|да|はい|是的|ใช่)|no|false|nein|non|não|нет|いいえ|不是|ไม่ใช่)"
    r"[^\w?]*",
    regex.IGNORECASE,
)
_TOKEN = regex.compile(
    # A dash is a sign only where it does not join two things, as in A-100 or 3-5.
    rf"(?<sign>(?<![[\w%)]--[{_UNSPACED}]])-)?(?:(?<currency>\p{{Sc}}) ?(?<sign>-)?)?"
    r"(?<digits>\d{1,3}(?: \d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<!\w)\.\d+)"
    # "3-5" is not "3, 5", and accountants write -30 as (30).
    r"|(?<=\d)-(?=\d)|\((?=\p{Sc}?[\d.,]{1,20}\))"
    rf"|(?<spelt>(?<!-|ty |and )\b(?i:{'|'.join(_SMALL_NUMBERS)})\b)"
    rf"|[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+|[\p{{S}}%?/\x00--[`]]",
    regex.VERSION1,
)
_LABEL = regex.compile(r"(?:\p{Lu}\w*|version) ?$")


@dataclass(frozen=True)
class Number:
    value: Decimal
    currency: str = ""
    spelling: str = ""
    """Set where zeros may matter, as in the code 007 or in Python 3.10."""


Token = str | Number
Clause = tuple[Token, ...]


def clauses(text: str) -> list[Clause]:
    """Without case, punctuation, articles, contractions and courtesies."""
    text = unicodedata.normalize("NFKC", text).translate({0x2019: "'", 0x2212: "-", 0x2013: "-"})
    found: list[Clause] = []
    for part in map(str.strip, _CLAUSE_END.split(text)):
        if answer := _BARE_ANSWER.fullmatch(part):
            found.append((YES if answer["yes"] else NO,))
        elif not _COURTEOUS.fullmatch(part):
            part = part.rstrip("。.!")
            for pattern, replacement in _REWRITES:
                part = pattern.sub(replacement, part)
            found.append(_with_currencies(_tokens(part)))
    return [clause for clause in found if clause]


def _tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        word, before = match[0].casefold(), text[max(0, match.start() - 20) : match.start()]
        if match["digits"]:
            yield _number(match, is_label=bool(_LABEL.search(before)))
        elif match["spelt"]:
            yield Number(Decimal(_SMALL_NUMBERS.index(word) + 2))
        elif word not in _FILLER or _is_meant(match[0], before):
            yield NOT if word == "\x00" else word


def _is_meant(filler: str, before: str) -> bool:
    """As in "plan A" and "9 am"."""
    is_time = filler.casefold() == "am" and before.rstrip()[-1:].isdigit()
    return is_time or (filler == "A" and bool(before))


def _number(match: "regex.Match[str]", *, is_label: bool) -> Token:
    """A lone point is a decimal point. So is a lone comma, unless three digits follow it."""
    written = match["digits"]
    *groups, last = regex.split(r"[., ]", written)
    marks = regex.findall(r"[., ]", written)
    is_grouped = len(last) == 3 and groups != ["0"] and marks != ["."] and len(set(marks)) == 1
    if not marks or is_grouped:
        groups, last = [*groups, last], ""
    if any(len(group) != 3 for group in groups[1:]):  # a date, a version or a list
        return str(match[0])
    value = Decimal(f"{'-' if match['sign'] else ''}{''.join(groups)}.{last}0")
    is_code = regex.match(r"0\d", written) or (is_label and last.endswith("0"))
    return Number(
        value, match["currency"] or "", written if is_code and not match["currency"] else ""
    )


def _with_currencies(tokens: Iterator[Token]) -> Clause:
    """Makes "40 dollars" and "USD 40" the same as "$40"."""
    clause: list[Token] = []
    for token in tokens:
        if isinstance(token, str):
            token = _CURRENCIES.get(token.removesuffix("s"), token)
        match clause[-1:], token:
            case (
                [
                    Number(value, ""),
                ],
                "$" | "€" | "£" as sign,
            ):
                clause[-1] = Number(value, sign)
            case (["$" | "€" | "£" as sign], Number(value, "")):
                clause[-1] = Number(value, sign)
            case _:
                clause.append(token)
    return tuple(clause)
