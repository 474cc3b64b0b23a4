"""Which runs are too alike to stand on opposite sides of a test.

Runs are grouped when they share a thread or an identity, or have nearly the same input,
directly or through other runs.
"""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from goldgate.redaction.surrogates import DOMAIN
from goldgate.traces.identity import asked_texts

NEARLY_SAME = 0.7
"""The share of words and word pairs that two inputs must have in common (Jaccard index)."""

# MinHash proposes the pairs to compare. With these, a pair at the threshold is missed
# about once in a million.
_BANDS, _ROWS = 50, 4
_MULTIPLIERS = (
    np.random.default_rng(0).integers(2**63, size=(_BANDS * _ROWS, 1), dtype=np.uint64) | 1
)
_COMPARED_PER_BUCKET = 4

_ENOUGH_TO_SEE_A_TEMPLATE = 20
# Chinese, Japanese and Thai put no spaces between words, so each character is one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_ENCODED = re.compile(r"(?<![\w+/=-])[\w+/=-]{500,}", re.ASCII)


@dataclass(frozen=True)
class Fingerprint:
    """Enough of a run to find its near-duplicates after its text has expired."""

    run_id: str
    thread_id: str | None
    shingles: frozenset[int]
    """Hashes of the input's words and word pairs."""
    input_hash: str | None = None


def fingerprint(
    run_id: str, thread_id: str | None, inputs: Any, input_hash: str | None = None
) -> Fingerprint:
    shingles: set[str] = set()
    for text in asked_texts(inputs):
        # All redacted emails share a domain, which makes no two inputs alike.
        words = words_of(text.replace(DOMAIN, "")) or [text.strip()]
        shingles.update(words, map(" ".join, pairwise(words)))
    hashes = frozenset(zlib.crc32(shingle.encode()) for shingle in shingles)
    return Fingerprint(run_id, thread_id, hashes, input_hash)


def words_of(text: str) -> list[str]:
    """An encoded file, such as a photo, is one word."""
    text = _ENCODED.sub(lambda file: f" {zlib.crc32(file[0].encode())} ", text)
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def group(prints: Sequence[Fingerprint]) -> dict[str, str]:
    """Each run's group, named after its lowest run id. A run may have several fingerprints."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and only a refresh needs it

    runs = DisjointSet(one.run_id for one in prints)
    first_with_name: dict[tuple[str, str], str] = {}
    first_with_input: dict[frozenset[int], str] = {}
    for one in sorted(prints, key=lambda one: one.run_id):
        runs.merge(one.run_id, first_with_input.setdefault(one.shingles, one.run_id))
        for kind, name in (("thread", one.thread_id), ("input", one.input_hash)):
            if name:
                runs.merge(one.run_id, first_with_name.setdefault((kind, name), one.run_id))
    ids, template = list(first_with_input.values()), _template(list(first_with_input))
    own = [shingles - template for shingles in first_with_input]
    for a, b in _likely_pairs(own):
        if _similarity(own[a], own[b]) >= NEARLY_SAME:
            runs.merge(ids[a], ids[b])
    names = ((min(members), members) for members in runs.subsets())
    return {run_id: name for name, members in names for run_id in members}


def _template(inputs: Sequence[frozenset[int]]) -> frozenset[int]:
    """What most distinct inputs share. Left in, a long preamble would make them all one group."""
    if len(inputs) < _ENOUGH_TO_SEE_A_TEMPLATE:
        return frozenset()
    counts = Counter(chain.from_iterable(inputs))
    return frozenset(shingle for shingle, n in counts.items() if n > len(inputs) / 2)


def _likely_pairs(inputs: Sequence[frozenset[int]]) -> Iterator[tuple[int, int]]:
    """Pairs of positions whose MinHash signatures are equal in some band."""
    signatures = np.zeros((len(inputs), _BANDS * _ROWS), np.uint64)
    for signature, shingles in zip(signatures, inputs, strict=True):
        if shingles:
            signature[:] = (_MULTIPLIERS * np.fromiter(shingles, np.uint64)).min(axis=1)
    pairs = []
    for band in np.bitwise_xor.reduce(signatures.reshape(-1, _BANDS, _ROWS), axis=2).T:
        order = np.argsort(band, kind="stable")
        # Pairing each with only a few keeps a crowded bucket from costing its size squared.
        for gap in range(1, _COMPARED_PER_BUCKET + 1):
            a, b = order[:-gap], order[gap:]
            pairs.append((a * len(inputs) + b)[band[a] == band[b]])
    return (divmod(pair, len(inputs)) for pair in np.unique(np.concatenate(pairs)).tolist())


def _similarity(a: frozenset[int], b: frozenset[int]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if a or b else 1
