"""The two passes: replace what is personal, then check the result."""

import hmac
import json
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from goldgate.policy.redaction import Redaction
from goldgate.redaction.decoding import Decoded
from goldgate.redaction.detector import Detector
from goldgate.redaction.document import Document
from goldgate.redaction.fields import ANY_ID, THING, Fields
from goldgate.redaction.hidden import hidden_texts, streamed_texts
from goldgate.redaction.prose import ProseNames
from goldgate.redaction.recurrences import Recurrences
from goldgate.redaction.spans import Span, merged, replace_spans
from goldgate.redaction.values import value_spans

_ID_OR_VERSION = re.compile(r"\d+|\d+(?:\.\d+)+|\d{3}-\d{2,3}-\d{4}")
_BOUNDARY = re.compile(r"[.,!?*]{0,3}(?:\s|$)")
_SHORT = 40


class _Reading(NamedTuple):
    decoded: Decoded
    shaped: list[Span]
    named: list[Span]
    """Personal because of a key or a label, and so to be looked for in the rest of the trace."""


class Redactor:
    """Equal values get equal pseudonyms under one `key`, which must stay secret."""

    def __init__(self, settings: Redaction, key: bytes) -> None:
        self._settings, self._key = settings, sha256(key).digest()
        self._fields = Fields(settings)
        self._detector = Detector(settings, self._fields)
        model = settings.presidio_model if settings.enabled else None
        self._prose = ProseNames(model) if model else None
        # Keys and enumerations repeat from trace to trace.
        self._read_short = lru_cache(maxsize=20_000)(self._read)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change a result: settings, key, code or validators."""
        parts = [
            self._settings.model_dump_json(),
            version("phonenumbers"),
            version("python-stdnum"),
        ]
        parts += [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
        return hmac.digest(self._key, "\0".join(parts).encode(), "sha256").hex()[:16]

    @property
    def salt(self) -> str:
        """For the pseudonyms that SQL makes. As secret as the key."""
        return hmac.digest(self._key, b"salt", "sha256").hex()[:32]

    def redact(self, document: Any) -> Any:
        """A redacted copy of a JSON value, which is taken to be one trace."""
        tree = Document(document, self._fields)
        if not self._settings.enabled:
            return tree.rewritten({})
        readings = {
            leaf: self._read_short(*leaf) if len(leaf[0]) <= _SHORT else self._read(*leaf)
            for leaf in tree.leaves
        }
        identifiers = {text for text, kind in readings if kind in (THING, ANY_ID)}
        recurrences = Recurrences(
            (decoded.text[span.start : span.end], span)
            for decoded, _, named in readings.values()
            for span in named
        )
        suspects = recurrences.suspects([reading.decoded.text for reading in readings.values()])
        changes = {
            (text, kind): self._replaced(text, reading, recurrences, identifiers)
            for (text, kind), reading in readings.items()
            if reading.shaped
            or reading.named
            or (reading.decoded.text in suspects and not _is_short_id(text, kind))
        }
        return tree.rewritten({leaf: new for leaf, new in changes.items() if new != leaf[0]})

    def redact_text(self, text: str) -> str:
        return str(self.redact(text))

    def scan(self, text: str) -> list[str]:
        """The kinds of personal data in final, serialised JSON.

        This catches content that never went through `redact`, and what `redact` cannot rewrite:
        values in base64, spelt out, or cut across streamed tokens.
        """
        if not self._settings.enabled:
            return []
        texts: list[str] = []
        with suppress(ValueError, RecursionError):
            texts += streamed_texts(json.loads(text))
        leaves = list(Document(text, self._fields).leaves)
        texts += [hidden for leaf, _ in leaves for hidden in hidden_texts(leaf)]
        leaves += Document(texts, self._fields).leaves
        readings = (self._read(*leaf, reads_prose=False) for leaf in leaves)
        spans = (span for _, shaped, named in readings for span in (*shaped, *named))
        # Only the whole trace could tell whether doubtful digits are an order number.
        return sorted({span.kind for span in spans if not span.is_doubtful})

    def _replaced(
        self, text: str, reading: _Reading, recurrences: Recurrences, identifiers: set[str]
    ) -> str:
        decoded, shaped, named = reading
        while spans := [
            span
            for span in (*shaped, *named, *recurrences.find(decoded.text))
            if not (span.is_doubtful and decoded.text[span.start : span.end] in identifiers)
        ]:
            text = replace_spans(text, map(decoded.in_source, merged(spans)), self._key)
            if all(_is_set_apart(decoded.text, span) for span in spans):
                break
            # A replacement can lay bare its neighbour, as in `Mia4155552671`.
            decoded = Decoded(text)
            shaped, named = self._detector.find(decoded.text)
        return text

    def _read(self, text: str, key_kind: str | None, reads_prose: bool = True) -> _Reading:
        decoded, region = Decoded(text), self._settings.region
        plain = decoded.text
        shaped, named = self._detector.find(plain)
        if key_kind == THING and _ID_OR_VERSION.fullmatch(plain):
            shaped = [span for span in shaped if span.kind in self._settings.patterns]
        elif key_kind and (kind := self._fields.of_leaf(plain, key_kind)):
            # `"address": "mia@example.com"` is still an email.
            if not (
                kind in ("name", "address") and (0, len(plain)) in [span[:2] for span in shaped]
            ):
                return _Reading(decoded, [], list(value_spans(plain, 0, len(plain), kind, region)))
        elif self._prose and reads_prose and " " in plain:
            for start, end in self._prose.find(plain):
                named += value_spans(plain, start, end, "name", region)
        return _Reading(decoded, shaped, named)


def _is_short_id(text: str, key_kind: str | None) -> bool:
    """An amount or id that equals someone's postal code is a coincidence."""
    return key_kind == THING and len(text) < 9 and text.isdigit()


def _is_set_apart(text: str, span: Span) -> bool:
    follows_space = span.start == 0 or text[span.start - 1].isspace()
    return follows_space and _BOUNDARY.match(text, span.end) is not None
