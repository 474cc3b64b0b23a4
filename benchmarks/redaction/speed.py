"""CPU time on whole traces, and its growth with size."""

import base64
import gc
import json
import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.redaction import corpora
from benchmarks.redaction.accuracy import Redact

from goldgate.redaction import Redactor

FILLER = (
    "Thanks for getting in touch about order 112-{0:07d}, placed on 2026-11-{1:02d} for ${2}.99. "
    "I have checked with the warehouse, and the parcel should reach you within three working days. "
    "If it does not, reply to this message and we will send another or refund you in full. "
)
LONG_STRINGS = {
    "prose": FILLER.format(1234567, 5, 20) + "Write to mia@example.com or (415) 555-2671. ",
    "names and streets": "Maria Lopez, 18 Alder Court, ",
    "titles": "Mr ",
    "table rows": 'a,"\n',
    "labels": "password=a.b",
    "one letter": "a",
    "digits": "1",
    "near-cards": "4321 ",
    "at signs": "a@",
    "percent escapes": "%25",
    "open brackets": "[",
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()  # Or one side may pay for a search through what the other imported.
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def race(sides: dict[str, Redact], held_out: bool) -> None:
    """The sides have not seen these texts, so no cache holds them."""
    replies = corpora.replies("football", held_out)
    for name, traces in {
        "airline conversations": corpora.airline_conversations(held_out)[:40],
        "match reports": [[{"role": "assistant", "content": reply}] for reply in replies],
    }.items():
        kilobytes = len(json.dumps(traces)) / 1e3
        seconds = {side: timed(partial(_each, sides[side], traces))[0] for side in sides}
        times = ", ".join(f"{side} {each:.2f} s" for side, each in seconds.items())
        print(f"{name} ({kilobytes:.0f} KB): {times}")


def _each(redact: Redact, traces: list[Any]) -> list[Any]:
    return list(map(redact, traces))


def growth(redactor: Redactor) -> None:
    for name, unit in LONG_STRINGS.items():
        small, large = (
            timed(partial(redactor.redact, unit * (size // len(unit))))[0]
            for size in (10**5, 10**6)
        )
        print(f"{name}: 100 KB {small:.2f} s, 1 MB {large:.2f} s", flush=True)
    photo = "data:image/jpeg;base64," + base64.b64encode(random.randbytes(450_000)).decode()
    seconds, _ = timed(lambda: redactor.scan(redactor.redact({"url": photo})))
    print(f"a 600 KB photo, redacted and scanned: {seconds * 1000:.1f} ms")
