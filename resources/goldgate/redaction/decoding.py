"""Reads through percent-encoding, escapes, terminal codes and look-alikes, keeping the way back."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from urllib.parse import unquote

from goldgate.redaction.media import media_in
from goldgate.redaction.spans import PSEUDONYM, Span

MASK = "\0"
_MAX_LAYERS = 3

_LOOK_ALIKES = (
    "\xa0\xad\u2000-\u2015\u202f\u2060\u2212\u3000\ufeff\uff01-\uff5e"
    "\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59\ud800-\udfff"
)
# Colours and cursor moves, raw or as a repr shows them. A title or a link is left to be read.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b|\\(?:x1[bB]|033|e))(?:\(B|\[\??(?:\d{0,3}[;:]){0,16}\d{0,4}[A-HJKfhlmsu])"
    r"|\x9b(?:\d{0,3}[;:]){0,16}\d{1,4}[A-HJKfhlmsu]"
)
_DISGUISE = re.compile(
    r"%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
    r"""|\\u[0-9A-Fa-f]{4}|\\[nrt"'/\\_.@-]"""
    r"|&(?:#[0-9]{1,6}|#[xX][0-9A-Fa-f]{1,5}|[a-zA-Z]{2,8});"
    rf"|[{_LOOK_ALIKES}]|{_TERMINAL_CODE.pattern}"
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def _plain(disguise: str) -> str:
    if _TERMINAL_CODE.match(disguise):
        takes_no_room = disguise.endswith(("m", "K", "(B"))
        return "" if takes_no_room else " "
    match disguise[0]:
        case "%":
            return unquote(disguise)
        case "&":
            return html.unescape(disguise)
        case "\\" if disguise[1] == "u":
            return _plain_character(chr(int(disguise[2:], 16)))
        case "\\":
            return _CONTROLS.get(disguise[1], disguise[1])
    return _plain_character(disguise)


def _plain_character(character: str) -> str:
    match unicodedata.category(character):
        case "Nd":
            return str(int(character))
        case "Pd" | "Sm" if character < "\uff00" and not character.isascii():
            return "-"
        case "Cf":
            return ""
        case "Cs":
            return "?"
    return unicodedata.normalize("NFKC", character)


class Decoded:
    """`text` is what a reader would understand, with media and existing pseudonyms masked."""

    __slots__ = ("_layers", "text")

    def __init__(self, source: str) -> None:
        self.text = source
        self._layers: list[tuple[list[int], list[int]]] = []
        self._peel((start, end, MASK) for start, end in media_in(source))
        if not self.text.isascii() or any(map(self.text.__contains__, "%\\&\x1b")):
            for _ in range(_MAX_LAYERS):
                disguises = _DISGUISE.finditer(self.text)
                if not self._peel((*found.span(), _plain(found[0])) for found in disguises):
                    break
        if "[" in self.text:
            self.text = PSEUDONYM.sub(lambda found: MASK * len(found[0]), self.text)

    def _peel(self, disguises: Iterable[tuple[int, int, str]]) -> bool:
        """Undo one layer, noting where in both texts each disguise ends."""
        pieces, decoded_ends, source_ends = [], [0], [0]
        for start, end, plain in disguises:
            pieces.append(self.text[source_ends[-1] : start] + plain)
            decoded_ends.append(decoded_ends[-1] + len(pieces[-1]))
            if not plain:  # Its start too, so that a value just before it can end there.
                decoded_ends.append(decoded_ends[-1])
                source_ends.append(start)
            source_ends.append(end)
        if pieces:
            self.text = "".join(pieces) + self.text[source_ends[-1] :]
            self._layers.append((decoded_ends, source_ends))
        return bool(pieces)

    def in_source(self, span: Span) -> Span:
        if not self._layers:
            return span
        start, end = span.start, span.end
        for decoded_ends, source_ends in reversed(self._layers):
            first = bisect_right(decoded_ends, start) - 1
            last = min(bisect_left(decoded_ends, end), bisect_right(decoded_ends, end) - 1)
            start += source_ends[first] - decoded_ends[first]
            end += source_ends[last] - decoded_ends[last]
        return span._replace(start=start, end=end)
