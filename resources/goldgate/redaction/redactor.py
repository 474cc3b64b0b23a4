"""The two passes: replace what is personal, then check the result."""

import hmac
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from goldgate.policy.redaction import Redaction
from goldgate.redaction import lexicon
from goldgate.redaction.authors import Author
from goldgate.redaction.decoding import MASK
from goldgate.redaction.detector import Detector, Findings
from goldgate.redaction.document import Document, Leaf
from goldgate.redaction.evidence import Evidence, phrase
from goldgate.redaction.fields import Fields
from goldgate.redaction.hidden import hidden_texts, streamed_texts
from goldgate.redaction.recurrences import Recurrences
from goldgate.redaction.spans import Span, merged, replaced
from goldgate.redaction.surrogates import is_surrogate, stand_in
from goldgate.redaction.values import as_replaced

_BOUNDARY = re.compile(r"[.,!?*]{0,3}(?:\s|$)")
_ALL = slice(None)
_SHORT, _LONG = 40, 30_000


class Part(NamedTuple):
    """One of a trace's values. Where it holds messages, their roles say more than `author`."""

    name: str
    value: Any
    author: Author


class Replacement(NamedTuple):
    path: str
    kind: str
    found_by: str
    times: int


class Redacted:
    """A trace's parts, with stand-ins in place of their personal data."""

    def __init__(
        self, trees: list[tuple[str, Document]], edits: dict[Leaf, tuple[str, list[Span]]]
    ) -> None:
        self._trees, self._edits = trees, edits
        self._changes = {leaf: text for leaf, (text, _) in edits.items()}

    def values(self) -> Iterator[Any]:
        return (tree.rewritten(self._changes) for _, tree in self._trees)

    def replacements(self, parts: slice = _ALL) -> list[Replacement]:
        """What was replaced in those parts and where, without the values."""
        counts = Counter(
            (path, span.kind, "prose" if span.how == "town" else span.how)
            for name, tree in self._trees[parts]
            if not self._changes.keys().isdisjoint(tree.leaves)
            for path, leaf in tree.places(self._changes, name)
            for span in self._edits[leaf][1]
        )
        return [Replacement(*place, times) for place, times in sorted(counts.items())]


class Redactor:
    """Equal values get equal stand-ins under one `key`, which must stay secret."""

    def __init__(self, settings: Redaction, key: bytes) -> None:
        self._settings, self._key = settings, sha256(key).digest()
        self._fields = Fields(settings)
        self._detector = Detector(settings, self._fields)
        self._kept = set(map(phrase, settings.keep_values))
        # Keys and enumerations repeat from trace to trace, and so do prompts.
        self._read_short = lru_cache(maxsize=20_000)(self._detector.read)
        self._read_long = lru_cache(maxsize=512)(self._detector.read)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change a result: settings, key, code or lists."""
        parts = [self._settings.model_dump_json()]
        parts += map(version, ("phonenumbers", "python-stdnum", "wordfreq"))
        parts.append(sha256(lexicon.LISTS.read_bytes()).hexdigest())
        parts += [path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.py"))]
        return hmac.digest(self._key, "\0".join(parts).encode(), "sha256").hex()[:16]

    @property
    def salt(self) -> str:
        """For the pseudonyms that SQL makes. As secret as the key."""
        return hmac.digest(self._key, b"salt", "sha256").hex()[:32]

    def redact_trace(self, parts: Iterable[Part], is_redacted: bool = False) -> Redacted:
        """What one part shows to be personal is replaced in all of them.

        A customer may type what looks like a surrogate, so surrogates are spared only in content
        that `is_redacted` already.
        """
        trees = [(part.name, Document(part.value, self._fields, part.author)) for part in parts]
        leaves = [leaf for _, tree in trees for leaf in tree.leaves if self._settings.enabled]
        findings = {leaf: self._read(leaf) for leaf in dict.fromkeys(leaves)}
        evidence = Evidence(findings)

        def personal(found: Findings, spans: Iterable[Span]) -> list[Span]:
            return [
                span
                for span in spans
                if not self._is_spared(span, written := found.written(span), is_redacted)
                and not evidence.clears(span, written)
            ]

        spans = {
            leaf: personal(found, found.spans) for leaf, found in findings.items() if found.spans
        }
        recurrences = Recurrences(
            (findings[leaf].written(span), span) for leaf in spans for span in spans[leaf]
        )
        suspects = recurrences.suspects([found.decoded.text for found in findings.values()])
        edits = {}
        for leaf, found in findings.items():
            text = found.decoded.text
            known = list(as_replaced(text, spans[leaf])) if leaf in spans else []
            if text in suspects and not found.is_whole:
                known += recurrences.find(text, leaf[1])
            if known := merged(known):
                # A replacement can lay bare its neighbour, as in `Mia4155552671`.
                while bared := personal(found, self._beside(text, known)):
                    known = merged([*known, *as_replaced(text, bared)])
                edits[leaf] = self._rewritten(leaf[0], found, known), known
        return Redacted(trees, edits)

    def redact(self, document: Any, author: Author = Author.PERSON) -> Any:
        """A redacted copy of a JSON value, which is taken to be one trace."""
        return next(self.redact_trace([Part("", document, author)]).values())

    def redact_label(self, label: str) -> str:
        """For a short text that a program wrote, and that is published without its trace."""
        return str(self.redact(label, Author.MANUAL))

    def scan(self, content: Any) -> list[str]:
        """The kinds of personal data in a final JSON value, which may be serialised.

        This catches content that never went through `redact`, and what `redact` cannot rewrite:
        values in base64, spelt out, or cut across streamed tokens.
        """
        if not self._settings.enabled:
            return []
        if isinstance(content, str):
            with suppress(ValueError, RecursionError):
                content = json.loads(content)
        plain = self._read_all(content)
        texts = [hidden for found in plain for hidden in hidden_texts(found.decoded.text)]
        hidden = self._read_all([*texts, *streamed_texts(content)])
        # The first pass has settled what is doubtful, but it never saw the hidden texts.
        return sorted(
            {
                span.kind
                for findings, is_unseen in ((plain, False), (hidden, True))
                for found in findings
                for span in found.spans
                if (not span.is_doubtful or (is_unseen and span.how == "prose"))
                and not self._is_spared(span, found.written(span), is_redacted=True)
            }
        )

    def _read_all(self, content: Any) -> list[Findings]:
        return list(map(self._read, Document(content, self._fields, Author.MANUAL).leaves))

    def _read(self, leaf: Leaf) -> Findings:
        if len(leaf[0]) <= _SHORT:
            return self._read_short(*leaf)
        return self._read_long(*leaf) if len(leaf[0]) <= _LONG else self._detector.read(*leaf)

    def _is_spared(self, span: Span, written: str, is_redacted: bool) -> bool:
        is_kept = bool(self._kept) and phrase(written) in self._kept
        return is_kept or (is_redacted and is_surrogate(span, written))

    def _beside(self, text: str, spans: Sequence[Span]) -> Iterator[Span]:
        """What shows once these spans are out of the way."""
        if all(_is_set_apart(text, span) for span in spans):
            return
        masked = replaced(text, ((span, MASK * (span.end - span.start)) for span in spans))
        for span in self._detector.by_pattern(masked):
            if masked[span.start : span.end].strip(MASK):
                yield span

    def _rewritten(self, source: str, found: Findings, spans: list[Span]) -> str:
        edits = []
        for span in spans:
            new, place = (
                stand_in(self._key, span, found.written(span)),
                found.decoded.in_source(span),
            )
            is_encoded = "%" in source[place.start : place.end] and "%" not in found.written(span)
            edits.append((place, quote(new, safe="[]") if is_encoded else new))
        return replaced(source, edits)


def _is_set_apart(text: str, span: Span) -> bool:
    follows_space = span.start == 0 or text[span.start - 1].isspace()
    return follows_space and _BOUNDARY.match(text, span.end) is not None
