"""Presidio with spaCy's large model, as it comes, behind the same interface as Goldgate."""

from typing import Any

import tldextract
from benchmarks.redaction.accuracy import Redact
from benchmarks.redaction.corpora import Record
from presidio_analyzer import AnalyzerEngine

# Its places and dates are left out, as they would change nearly every harmless text.
_ENTITIES = [
    *("PERSON", "EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "IBAN_CODE", "US_SSN"),
    "IP_ADDRESS",
]


def presidio() -> Redact:
    # Its email check would otherwise fetch the public suffix list.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    analyzer = AnalyzerEngine()

    def hidden(text: str) -> str:
        for found in analyzer.analyze(text, "en", _ENTITIES):
            text = text[: found.start] + "*" * (found.end - found.start) + text[found.end :]
        return text

    def redact(messages: list[Record]) -> Any:
        return [
            each | {"content": each["content"] and hidden(each["content"])} for each in messages
        ]

    return redact
