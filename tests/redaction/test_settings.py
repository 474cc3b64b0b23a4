"""The policy's say in redaction."""

import json
import re

import pytest
from pydantic import ValidationError

from goldgate.errors import UsageError
from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor


def redactor_with(**settings):
    return Redactor(Redaction(**settings), b"key")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"detectors": ["emial"]}, "unknown detector 'emial'. Did you mean 'email'?"),
        ({"detectors": []}, "enabled: false"),
        ({"region": "Narnia"}, "unknown region"),
        ({"patterns": {"member": "(?<=M)1"}}, "no lookaround"),
        ({"patterns": {"member": r"\d*"}}, "matches empty text"),
        ({"patterns": {"Member id": "M1"}}, "lower-case"),
        ({"fields": {"name": [""]}}, "no letters"),
    ],
)
def test_a_mistake_is_refused_at_load(settings, message):
    with pytest.raises(ValidationError, match=re.escape(message)):
        Redaction(**settings)


def test_regions_as_people_type_them():
    assert [Redaction(region=given).region for given in ("de", "UK", False)] == ["DE", "GB", "NO"]


def test_own_patterns_and_fields():
    redactor = redactor_with(
        patterns={"member": r"MBR-\d+", "shout": "[A-Z]{5,}"},
        fields={"chart": ["mrn"]},
        keep_fields=["store_address"],
    )
    trace = {"patientMRN": "77-1234", "said": "MBR-12, 77-1234", "store_address": "1 Main St"}
    redacted = redactor.redact(trace)
    assert re.fullmatch(r"\[MEMBER_\w+\], " + re.escape(redacted["patientMRN"]), redacted["said"])
    assert redacted["store_address"] == "1 Main St"
    assert redactor.scan(json.dumps(trace)) == ["chart", "member"]
    assert redactor.scan(json.dumps(redacted)) == []


def test_kept_values_are_never_personal():
    text = "I'm Alexa Hart. Call (415) 555-2671."
    redactor = redactor_with(keep_values=["alexa hart", "415-555-2671"])
    assert (redactor.redact(text), redactor.scan([text])) == (text, [])
    assert redactor_with().redact(text) != text


def test_only_the_chosen_detectors_run():
    trace = {"first_name": "Mia", "said": "415-555-2671", "to": "mia@example.com"}
    redacted = redactor_with(detectors=["email"]).redact(trace)
    assert [key for key in trace if redacted[key] != trace[key]] == ["to"]
    off = redactor_with(enabled=False)
    assert (off.redact(trace), off.scan(json.dumps(trace))) == (trace, [])


def test_the_fingerprint_follows_settings_and_key(redactor):
    assert redactor.fingerprint == redactor_with().fingerprint
    assert redactor.fingerprint != redactor_with(region="GB").fingerprint
    assert redactor.fingerprint != Redactor(Redaction(), b"other").fingerprint


def test_presidio_finds_a_name_that_only_prose_holds(redactor, tmp_path):
    pytest.importorskip("presidio_analyzer", reason="the presidio extra is not installed")
    pipeline = pytest.importorskip("spacy").blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Ana Ruiz"}])
    pipeline.to_disk(tmp_path)
    trace = ["Ask the Ana Ruiz.", "in Ana"]

    assert redactor.redact(trace) == trace
    assert "Ana" not in str(redactor_with(presidio_model=str(tmp_path)).redact(trace))
    with pytest.raises(UsageError, match="spacy download en_missing"):
        redactor_with(presidio_model="en_missing")
