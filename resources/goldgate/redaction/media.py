"""Finds the bytes of images, sound and files, which hold no text that could be replaced."""

import base64
import re
from collections.abc import Iterator

import re2

_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_IS_OUTSIDE = bytes(byte not in _ALPHABET for byte in range(256))
# A data URI that is not text, or how PNG, JPEG, GIF, WebP, WAV, PDF and MP3 files begin.
_OPENING = re2.compile(
    rb"data:(?:image/[^s]|audio/|video/|font/|application/(?:pdf|octet|zip|vnd))[\w.+-]*"
    rb"(?:;[\w.=-]+)*;base64,|iVBORw0KGg|/9j/[4-7]|R0lGOD[ld]h|UklGR|JVBERi0|SUQz[BA]"
)
_NEXT_LINE = re.compile(rb"\r?\n|\\n|\\/")
_SHORTEST, _SHORTEST_BARE, _SHORTEST_LINE = 24, 100, 60
_STEP = 1 << 16


def media_in(text: str) -> Iterator[tuple[int, int]]:
    if len(text) < _SHORTEST:
        return
    raw = text.encode("ascii", "replace")
    if _is_bare_media(raw):
        yield 0, len(raw)
        return
    position = 0
    while opening := _OPENING.search(raw, position):
        start = opening.end() if opening[0].endswith(b",") else opening.start()
        position = max(opening.end(), _end_of_base64(raw, start))
        if position - start >= _SHORTEST:
            yield start, position


def _end_of_line(raw: bytes, start: int) -> int:
    """A translation table is several times faster than any regular expression."""
    step = 128
    while start < len(raw):
        if (found := raw[start : start + step].translate(_IS_OUTSIDE).find(1)) >= 0:
            return start + found
        start, step = start + step, _STEP
    return len(raw)


def _end_of_base64(raw: bytes, start: int) -> int:
    """Follows it over wrapped lines, which are all of one length."""
    end = _end_of_line(raw, start)
    while (gap := _NEXT_LINE.match(raw, end)) and raw[end - 1 : end] != b"=":
        next_end = _end_of_line(raw, gap.end())
        if gap[0] != b"\\/" and min(end - start, next_end - gap.end()) < _SHORTEST_LINE:
            break
        start, end = gap.end(), next_end
    return end


def _is_bare_media(raw: bytes) -> bool:
    """A whole value of base64 that decodes to no text."""
    opening = raw[:_SHORTEST_BARE]
    if len(raw) < _SHORTEST_BARE or opening.translate(None, _ALPHABET[:-1]):
        return False
    if opening.count(b"+") > 8 or opening.isdigit() or _end_of_line(raw, 0) < len(raw):
        return False
    return "\ufffd" in base64.b64decode(opening).decode(errors="replace")[:-1]
