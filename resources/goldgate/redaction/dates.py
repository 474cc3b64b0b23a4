"""Dates as people and programs write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import product

from goldgate.redaction.spans import Span

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_MONTH = rf"(?i:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|{_MONTH} (?:the )?{_DAY},? \d{{4}}|{_DAY}(?: of |[ -]){_MONTH},?[ -]\d{{4}}"
)
_DAY_MONTH_YEAR = (
    r"({group}\d\d?)(?:\.|er)? (?:de )?({group}{letter}{{3,12}})\.? (?:de )?({group}\d{{4}})"
)
IN_ANY_LANGUAGE = _DAY_MONTH_YEAR.format(letter="[A-Za-z?]", group="?:")
"""For the outline that shapes are matched against, in which a Cyrillic letter is `?`."""
IN_PYTHON = r"(?:datetime\.)?date(?:time)?\((\d{4}, ?\d\d?, ?\d\d?)\b"
"""As a database driver's rows are printed."""
_IN_PYTHON = re.compile(IN_PYTHON)
_LAYOUTS = (
    *("%m %d %Y", "%d %m %Y", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y %m %d"),
    *("%m %d %y", "%d %m %y"),
)
# How each month begins in German, Dutch, the Nordic and Romance languages, Polish and Russian.
_MONTH_STEMS = (
    "jan jän ene gen sty янв",
    "feb fév fev lut фев",
    "mar mär maa мар",
    "apr abr avr kwi апр",
    "may mai maj mei mag мая",
    "jun juin giu cze июн",
    "jul juil lug lip июл",
    "aug ago aoû aou sie авг",
    "sep set wrz сен",
    "oct okt ott out paź окт",
    "nov lis ноя",
    "dec dez déc dic des gru дек",
)
_DAY_FIRST = re.compile(_DAY_MONTH_YEAR.format(letter=r"[^\W\d_]", group=""))
_LAST_SHORT_YEAR = 2030
_WHOLE_DATE = re.compile(rf"(?<![\w./-])(?:{DATE})(?![\w/-]|\.\d)")
_EARLY_YEAR = re.compile(r"\b(?:19\d\d|20[01]\d)\b")
_LONG_AGO = "2010"
_OF_AN_EVENT = re.compile(
    r"(?i)\b(?:visit|appointment|appt|seen|since|until|ordered|bought|purchased|joined|issued"
    r"|expire[sd])(?: (?:was|is|on|date))*:? \Z"
)


def as_date(written: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(written.lstrip()[:10])
    if in_python := _IN_PYTHON.match(written):
        written = in_python[1]
    elif (parts := _DAY_FIRST.fullmatch(written)) and (month := _month(parts[2])):
        written = f"{parts[3]} {month} {parts[1]}"
    plain = re.sub(r"(?i)(?<=\d)(?:st|nd|rd|th)| of| the|[-/.,]|(?<=sep)t\b", " ", written)
    for layout in _LAYOUTS:
        with suppress(ValueError):
            day = datetime.strptime(" ".join(plain.split()), layout).date()  # noqa: DTZ007
            is_too_late = "%y" in layout and day.year > _LAST_SHORT_YEAR
            return day.replace(year=day.year - 100) if is_too_late else day
    return None


def _month(name: str) -> int | None:
    stems = enumerate(_MONTH_STEMS, 1)
    return next((n for n, each in stems if name.lower().startswith(tuple(each.split()))), None)


def birth_date(text: str, start: int, end: int) -> Span | None:
    born = None if text[end : end + 1].isdigit() else as_date(text[start:end])
    return Span(start, end, "birth_date", str(born), how="prose") if born else None


def early_birth_date(text: str, start: int, end: int) -> Span | None:
    """For a date that is not plainly a birth date. A recent one is more often of something else."""
    if _OF_AN_EVENT.search(text, max(0, start - 32), start):
        return None
    return birth_date(text, start, end) if _EARLY_YEAR.search(text[start:end]) else None


def early_dates(text: str) -> Iterator[Span]:
    """Any of these may answer "What is your date of birth?"."""
    for found in _WHOLE_DATE.finditer(text) if _EARLY_YEAR.search(text) else ():
        if span := early_birth_date(text, *found.span()):
            yield span._replace(is_doubtful=True)


def early_dates_in_rows(text: str) -> Iterator[Span]:
    """Printed rows have no header. Their columns are named elsewhere, as in the query."""
    for found in _IN_PYTHON.finditer(text) if "date(" in text or "datetime(" in text else ():
        if (span := birth_date(text, *found.span(1))) and is_long_ago(span):
            yield span._replace(is_doubtful=True)


def is_long_ago(day: Span) -> bool:
    """Early enough that few visits or orders are so old."""
    return day.identity < _LONG_AGO


def ordinal_ending(day: int) -> str:
    return {1: "st", 2: "nd", 3: "rd"}.get(day if day < 20 else day % 10, "th")


def date_spellings(born: date) -> set[str]:
    """In lower case."""
    year, month, day = born.isoformat().split("-")
    name, ordinal = MONTHS[born.month - 1].lower(), f"{born.day}{ordinal_ending(born.day)}"
    found = {f"{year}/{month}/{day}", f"{year}{month}{day}"}
    found |= {f"{month}/{day}/{year[2:]}", f"{day}/{month}/{year[2:]}"}
    for d, m in ((str(born.day), str(born.month)), (day, month)):
        for mark in "/-.":
            found |= {f"{m}{mark}{d}{mark}{year}", f"{d}{mark}{m}{mark}{year}"}
    for d, m in product({str(born.day), day, ordinal}, {name, name[:3]}):
        found |= {f"{m} {d}, {year}", f"{m} {d} {year}", f"{d} {m} {year}", f"{d} {m}, {year}"}
    if born.day <= len(MONTHS):  # 04/05/1990 may have been read the wrong way round.
        found.add(f"{year}-{day}-{month}")
    return found | {f"{ordinal} of {name} {year}", f"{name[:3]}. {born.day}, {year}"}
