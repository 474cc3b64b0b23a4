"""The `redaction` section: what counts as personal data."""

import re
from typing import Any

import phonenumbers
import re2
from pydantic import field_validator

from goldgate.errors import suggest
from goldgate.policy.section import Section

DETECTORS = (
    "email",
    "phone",
    "card",
    "iban",
    "national_id",
    "ip_address",
    "secret",
    "name",
    "address",
    "birth_date",
)


class Redaction(Section):
    """What is replaced by a stand-in before trace content leaves the lake."""

    enabled: bool = True
    """False publishes trace content as it was recorded."""

    region: str = "US"
    """The country, as a two-letter code, of phone numbers written without a country code."""

    detectors: tuple[str, ...] = DETECTORS
    """The built-in kinds to look for."""

    fields: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """More field names whose values are personal, by kind: `{name: [insured], member: [mrn]}`.
    The kind is a detector or a word of your own."""

    keep_fields: tuple[str, ...] = ()
    """Field names that only look personal, such as `store_address`. Their values are still
    searched for emails, phone numbers and the like. `thread_id`, `run_name` and `feedback_value`
    stop those from being replaced whole."""

    keep_values: tuple[str, ...] = ()
    """Values that are never personal, such as your assistant's name or your help line's number."""

    patterns: dict[str, str] = {}  # noqa: RUF012
    """Your own kinds, as RE2 expressions: `{member: 'MBR-\\d{8}'}`."""

    presidio_model: str | None = None
    """An installed spaCy model, such as `en_core_web_lg`, with which Presidio also looks for
    names in prose. Needs `goldgate[presidio]`."""

    @field_validator("region", mode="before")
    @classmethod
    def _known_region(cls, given: Any) -> str:
        # YAML reads Norway's unquoted NO as false.
        region = "NO" if given is False else str(given).strip().upper()
        region = "GB" if region == "UK" else region
        if region not in phonenumbers.SUPPORTED_REGIONS:
            raise ValueError(f"unknown region {given!r}. Use a two-letter code such as US or GB.")
        return region

    @field_validator("detectors")
    @classmethod
    def _known_detectors(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in DETECTORS:
                raise ValueError(f"unknown detector {name!r}. {suggest(name, DETECTORS)}")
        if not names:
            raise ValueError("no detector is listed. To redact nothing, set `enabled: false`.")
        return names

    @field_validator("fields", "patterns")
    @classmethod
    def _kinds_fit_a_pseudonym(cls, by_kind: dict[str, Any]) -> dict[str, Any]:
        for kind in by_kind:
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", kind):
                raise ValueError(f"name the kind {kind!r} in lower-case letters, digits and _.")
        return by_kind

    @field_validator("fields")
    @classmethod
    def _fields_are_named(cls, fields: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        for kind, names in fields.items():
            if not all(any(map(str.isalpha, name)) for name in names):
                raise ValueError(f"a field name under {kind!r} has no letters.")
        return fields

    @field_validator("patterns")
    @classmethod
    def _patterns_compile(cls, patterns: dict[str, str]) -> dict[str, str]:
        quiet = re2.Options()
        quiet.log_errors = False
        for kind, pattern in patterns.items():
            try:
                compiled = re2.compile(pattern, quiet)
            except re2.error as error:
                raise ValueError(
                    f"{kind!r} is not an RE2 expression ({error.args[0].decode()}). "
                    "RE2 has no lookaround and no backreferences."
                ) from None
            if compiled.fullmatch(""):
                raise ValueError(f"{kind!r} matches empty text. Use + in place of * or ?.")
        return patterns
