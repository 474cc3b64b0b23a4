"""Redaction beside Presidio's pattern recognisers: speed, what each finds, and growth with size.

    python benchmarks/redaction.py

Needs the `presidio` extra. The support messages are simulated; the airline conversations are read
from ../shared where that exists. Presidio only finds, while Goldgate also replaces.
"""

import gc
import gzip
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import tldextract
from presidio_analyzer import predefined_recognizers as presidio
from stdnum import iban, luhn

from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor

TAU_AIRLINE = Path(__file__).resolve().parents[2] / "shared/data/tau_airline/trajectories.jsonl.gz"
TARGET = 20
FILLER = (
    "Thanks for getting in touch about order 112-{0:07d}, placed on 2026-11-{1:02d} for ${2}.99. "
    "I have checked with the warehouse, and the parcel should reach you within three working days. "
    "If it does not, reply to this message and we will send another or refund you in full. "
)
LONG_STRINGS = {
    "prose": FILLER.format(1234567, 5, 20) + "Write to mia@example.com or (415) 555-2671. ",
    "one letter": "a",
    "digits": "1",
    "near-cards": "4321 ",
    "at signs": "a@",
    "percent escapes": "%25",
    "open brackets": "[",
}

# Presidio's email check would otherwise fetch the public suffix list.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
RECOGNISERS = [
    presidio.EmailRecognizer(),
    presidio.PhoneRecognizer(),
    presidio.CreditCardRecognizer(),
    presidio.IbanRecognizer(),
    presidio.UsSsnRecognizer(),
    presidio.IpRecognizer(),
]


def personal_values(draw: random.Random) -> dict[str, str]:
    def digits(count: int) -> str:
        return "".join(draw.choices("0123456789", k=count))

    card = draw.choice(["4", "51", "6011"])
    card += digits(15 - len(card))
    card += luhn.calc_check_digit(card)
    account = digits(18)
    phone = draw.choice(["(415) 73{}-{}", "212-73{}-{}", "+1 646 73{} {}", "+44 20 794{} {}"])
    return {
        "email": f"user{digits(5)}@example.{draw.choice(['com', 'org', 'co.uk'])}",
        "phone": phone.format(digits(1), digits(4)),
        "card": draw.choice(["", " ", "-"]).join(card[at : at + 4] for at in range(0, 16, 4)),
        "iban": iban.format(f"DE{iban.calc_check_digits('DE00' + account)}{account}"),
        "national_id": f"{draw.randint(100, 665)}-{draw.randint(10, 99)}-1{digits(3)}",
        "ip_address": draw.choice([f"203.0.113.{draw.randint(1, 254)}", f"2001:db8::{digits(4)}"]),
    }


def support_messages(count: int) -> Iterator[tuple[str, str, str]]:
    """A kind, a value of it, and a message that holds the value."""
    draw = random.Random(0)
    for _ in range(count):
        kind, value = draw.choice(list(personal_values(draw).items()))
        filler = FILLER.format(draw.randrange(10**7), draw.randint(1, 28), draw.randint(5, 500))
        yield kind, value, f"{filler}We have {value} on file."


def presidio_finds(texts: list[str]) -> list[str]:
    return [
        text[found.start : found.end]
        for text in texts
        for recogniser in RECOGNISERS
        for found in recogniser.analyze(text, recogniser.supported_entities, None)
    ]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()  # Or one side may pay for a search through what the other imported.
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def race(
    name: str, redactor: Redactor, traces: list[Any], texts: list[list[str]]
) -> tuple[Any, Any]:
    ours, redacted = timed(lambda: [redactor.redact(trace) for trace in traces])
    theirs, found = timed(lambda: [presidio_finds(each) for each in texts])
    megabytes = sum(len(text) for each in texts for text in each) / 1e6
    print(
        f"{name} ({megabytes:.1f} MB): Goldgate {ours:.2f} s, Presidio {theirs:.2f} s, "
        f"{theirs / ours:.1f}x (target {TARGET}x)"
    )
    return redacted, found


def simulated(redactor: Redactor) -> int:
    """Returns how many values only Presidio found."""
    kinds, values, messages = zip(*support_messages(3000), strict=True)
    redacted, found = race("support messages", redactor, list(messages), [[m] for m in messages])
    ours = [value not in text for value, text in zip(values, redacted, strict=True)]
    theirs = [value in finds for value, finds in zip(values, found, strict=True)]
    for kind, total in sorted(Counter(kinds).items()):
        rows = [row for row, each in enumerate(kinds) if each == kind]
        print(
            f"  {kind}: of {total}, Goldgate {sum(ours[row] for row in rows)}, "
            f"Presidio {sum(theirs[row] for row in rows)}"
        )
    return sum(by_them and not by_us for by_us, by_them in zip(ours, theirs, strict=True))


def airline(redactor: Redactor) -> None:
    lines = gzip.decompress(TAU_AIRLINE.read_bytes()).splitlines()
    traces = [json.loads(line)["messages"] for line in lines]
    texts = [
        [message["content"] for message in trace if message["content"]]
        + [call["function"]["arguments"] for m in trace for call in m.get("tool_calls") or ()]
        for trace in traces
    ]
    redacted, found = race("airline conversations", redactor, traces, texts)
    left = {
        v for trace, finds in zip(redacted, found, strict=True) for v in finds if v in str(trace)
    }
    print(f"  found by Presidio and left by Goldgate: {len(left)}, such as {sorted(left)[:8]}")


def growth(redactor: Redactor) -> None:
    for name, unit in LONG_STRINGS.items():
        small, large = (
            timed(partial(redactor.redact_text, unit * (size // len(unit))))[0]
            for size in (10**6, 10**7)
        )
        print(f"{name}: 1 MB {small:.2f} s, 10 MB {large:.2f} s, {large / small:.1f}x", flush=True)


def main() -> None:
    redactor = Redactor(Redaction(), b"benchmark")
    warm_up = list(personal_values(random.Random(1)).values())
    redactor.redact(warm_up)
    presidio_finds(warm_up)
    missed = simulated(redactor)
    if TAU_AIRLINE.exists():
        airline(redactor)
    growth(redactor)
    if missed:
        sys.exit(f"Presidio found {missed} values that Goldgate left.")


if __name__ == "__main__":
    main()
