"""A trace as a whole: fields, their recurrences, and every place where text can sit."""

import base64
import copy
import gzip
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.redaction import Author, Part

TAU_AIRLINE = Path(__file__).parents[3] / "shared/data/tau_airline/trajectories.jsonl.gz"
EMAIL = "mia@example.com"


def test_every_place_is_reached_and_the_input_is_left_alone(redactor, by_kind):
    trace = {
        "inputs": {EMAIL: {"to": 4155552671, "paid_with": 4111111111111111.0}},
        "arguments": json.dumps({"body": json.dumps({"cc": [EMAIL], "n": 2})}),
        "repeated": f'{{"a": "{EMAIL}", "a": 1}}',
    }
    original = copy.deepcopy(trace)
    assert redactor.redact(trace) == {
        "inputs": {"EMAIL": {"to": "PHONE", "paid_with": "CARD"}},
        "arguments": json.dumps({"body": json.dumps({"cc": ["EMAIL"], "n": 2})}),
        "repeated": '{"a": "EMAIL", "a": 1}',
    }
    assert trace == original


def test_no_depth_is_too_great(redactor):
    nested = EMAIL
    for _ in range(5000):
        nested = {"next": [nested]}
    nested = redactor.redact(nested)
    for _ in range(5000):
        nested = nested["next"][0]
    assert nested == redactor.redact(EMAIL) != EMAIL


def test_a_vague_key_excuses_nothing(redactor, by_kind):
    trace = {
        "id": "536-90-4399",
        "reference": "4111111111111111",
        "authorization": "Key " + "a1" * 9,
    }
    assert list(redactor.redact(trace).values()) == ["NATIONAL_ID", "CARD", "SECRET"]


def test_keys_that_share_a_pseudonym_keep_their_values(redactor):
    assert list(redactor.redact({EMAIL: 1, EMAIL.upper(): 2}).values()) == [1, 2]


def test_a_fields_value_is_replaced_wherever_it_recurs(redactor, by_kind):
    customer = {
        "firstName": "Mia",
        "last_name": "Li",
        "dob": "1990-04-05",
        "address": {"line1": "975 Sunset Drive", "city": "Austin", "zip": 78750},
    }
    prose = "MIA LI (mia_li_36, miali), 5 April 1990, 975 Sunset Dr, 78750: fly to Miami, $78750"
    redacted = redactor.redact({"said": prose, "result": json.dumps(customer)})
    assert redacted["said"] == (
        "NAME NAME (NAME_NAME_36, NAMENAME), BIRTH_DATE, ADDRESS, ADDRESS: fly to Miami, $78750"
    )
    result = json.loads(redacted["result"])
    assert result["address"] == {"line1": "ADDRESS", "city": "Austin", "zip": "ADDRESS"}


def test_a_name_that_is_also_a_word(redactor, by_kind):
    trace = {"full_name": "May Price", "price": 3, "said": "May, you may fly May 20. may price"}
    assert redactor.redact(trace) == {
        "full_name": "NAME NAME",
        "price": 3,
        "said": "NAME, you may fly May 20. NAME NAME",
    }


@pytest.mark.parametrize(
    "record",
    [
        {"name": "Ana Ruiz", "email": EMAIL},
        {"passengers": [{"name": "Ana Ruiz"}]},
        {"customer": "Ana Ruiz"},
        {"arguments": '{"name": "Ana Ruiz"}', "reply": "Found Ana."},
        {"name": "Xq Ruiz"},
        {"name": {"first": "Ana", "last": "Ruiz"}},
        {"shipping_address": {"name": "Ana Ruiz"}},
    ],
)
def test_a_bare_name_is_personal_in_a_persons_record(redactor, record):
    assert not re.search("Ana|Ruiz", json.dumps(redactor.redact(record)))
    assert "name" in redactor.scan(json.dumps(record))


@pytest.mark.parametrize(
    "record",
    [
        {"name": "search", "run_type": "tool", "inputs": {"tool_name": "Search"}},
        {"role": "tool", "name": "get_user_details", "content": '{ "total":  1.10 }'},
        {"customer_id": 7, "items": [{"name": "Trail Runner", "price": 89.5}]},
        {"order_id": "4155552671", "said": "Where is 4155552671?", "total": 4155552671},
        {"app_version": "1.2.3.4", "created": 1793536245123, "token": "Hello", "mobile": True},
        {"properties": {"first_name": {"type": "string", "description": "Such as Noah"}}},
        {"id": 4155552671, "role": "user", "name": "user", "has_address": "yes"},
        [{"name": "Premium Plan"}, {"products": [{"name": "Tea Kettle"}]}],
        {"store": {"name": "Acme Store", "phone": None}},
        {"email": "sent", "dob": "unknown", "phone": None, "address": ""},
    ],
)
def test_what_only_looks_personal_survives(redactor, record):
    assert redactor.redact(record) == record
    assert redactor.scan(json.dumps(record)) == []


@pytest.mark.parametrize(
    "hidden",
    [
        base64.b64encode(f"From: {EMAIL}".encode()).decode(),
        "mia [at] example [dot] com",
        "mia at example dot com",
        ["Write", " to", " mia", "@ex", "ample", ".com"],
    ],
)
def test_the_second_scan_sees_what_the_first_pass_cannot_rewrite(redactor, hidden):
    assert redactor.scan(json.dumps(redactor.redact({"outputs": hidden}))) == ["email"]


PIECES = st.sampled_from(
    [
        *(EMAIL, "415-555-2671", "4155552671", "4111111111111111", "203.0.113.42", "Mia", "Li"),
        *("first_name=", "password: ", "dob ", "1990-04-05", "order ", "call ", "hunter22"),
        *" -.+@%&\\\"'[]{}:\n\xa0\u200b\ud800é7",
        *("%40", "%20", "\\n"),
    ]
)
TEXTS = st.lists(PIECES, max_size=7).map("".join)
KEYS = st.sampled_from(["name", "first_name", "address", "phone", "password", "order_id", "user"])
DOCUMENTS = st.recursive(
    TEXTS | st.integers() | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS | TEXTS, inner, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=3).map(json.dumps)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(DOCUMENTS)
def test_redacting_twice_changes_nothing(redactor, document):
    once = redactor.redact(document)
    again = redactor.redact_trace([Part("", once, Author.PERSON)], is_redacted=True)
    assert list(again.values()) == [once]


@pytest.mark.skipif(not TAU_AIRLINE.exists(), reason="../shared/data/tau_airline is absent")
def test_no_airline_customer_survives(redactor):
    checked = 0
    for line in gzip.decompress(TAU_AIRLINE.read_bytes()).splitlines():
        messages = json.loads(line)["messages"]
        results = " ".join(message["content"] for message in messages if message["role"] == "tool")
        personal = set(re.findall(r'"(?:email|address1|dob)": "([^"]+)"', results))
        for name in re.findall(r'"first_name": "(\w+)", "last_name": "(\w+)"', results):
            personal |= {" ".join(name), "_".join(name)}
        before, after = json.dumps(messages), json.dumps(redactor.redact(messages))
        assert [value for value in personal if value.lower() in after.lower()] == []
        assert redactor.scan(after) == []
        kept = r'HAT\d{3}|2024-\d\d-\d\d|\$\d+|call_\w+|"name": "\w+"|credit_card_\d+'
        assert re.findall(kept, after) == re.findall(kept, before)
        checked += len(personal)
    assert checked > 1000
