"""Fields in every notation, and what only looks like one."""

import base64
import json
import random

import pytest

from goldgate.redaction import Author, Part

REPLY = "We have okonjo on file."


@pytest.mark.parametrize(
    "loaded",
    [
        {"last_name": "Okonjo"},
        {"columns": ["id", "last_name"], "rows": [[7, "Okonjo"]]},
        {"columns": [{"name": "last_name"}], "data": [["Okonjo"]]},
        json.dumps({"headers": ["Last Name"], "values": [["Okonjo"]]}),
        [["last_name", "tier"], ["Okonjo", "gold"]],
        [["last_name", "Okonjo"]],
        [["tier", "gold"], ["last_name", "Okonjo"]],
        [{"key": "last_name", "value": "Okonjo"}],
        {"name": "Last Name", "value": "Okonjo"},
        "last_name\nOkonjo\n",
        'id,last_name,note\n7,Okonjo,"late, again"',
        "Found:\nid;last_name\r\n7;Okonjo\r\n",
        "id\tlast_name\n7\tOkonjo",
        "| last_name |\n|---|\n| Okonjo |",
        "| Name | Age |\n|:--|:--|\n| **Okonjo** | 41 |",
        "| Field | Value |\n|---|---|\n| Last name | Okonjo |",
        "<row><ns:LastName> Okonjo </ns:LastName></row>",
        '<field name="last_name">Okonjo</field>',
        '<input name="last_name" value="Okonjo">',
        "<customer><name>Okonjo</name></customer>",
        "<table><tr><th>last_name</th><th>id</th></tr><tr><td>Okonjo</td><td>7</td></tr></table>",
        "last_name = Okonjo",
        "Last name:\n  Okonjo",
    ],
)
def test_a_field_is_known_in_any_notation(redactor, loaded):
    parts = [Part("step", loaded, Author.MANUAL), Part("outputs", REPLY, Author.APP)]
    redacted = list(redactor.redact_trace(parts).values())
    pseudonym = redactor.redact({"last_name": "Okonjo"})["last_name"]
    expected = json.dumps([loaded, REPLY]).replace("Okonjo", pseudonym).replace("okonjo", pseudonym)
    assert json.dumps(redacted) == expected
    assert (redactor.scan([loaded]), redactor.scan(redacted)) == (["name"], [])


@pytest.mark.parametrize("author", [Author.PERSON, Author.APP])
@pytest.mark.parametrize(
    "record",
    [
        {"name": "Family Bundle", "customer_id": 7},
        {"user": "Track My Parcel"},
        {"name": "Hobbs Hardware", "customer_id": 7},
        {"name": "Milton Keynes", "user_id": 7},
        {"name": "Florence", "population": 360000},
        {"last_name": "Enter your last name here", "name": "None"},
        {"password": "Must be 8 characters", "address": "Street address of the customer"},
        {"first_name": "Optional[str]", "code": "class User:\n    last_name: Optional[str] = None"},
        {"variants": {"4155552671": {"amount_cents": 4155552672}}, "said": "Swap 4155552671"},
        {"catalogue_id": "4155552671", "new_item_ids": ["2125552671"], "said": "Phone (2125552671)"},
        {"browser": "120.0.6.12", "agent": "Edge 120.0.0.0"},
        {"columns": ["first_name", "city"], "required": ["last_name", "reason"]},
        "item_id,name\n4155552671,Desk Lamp",
    ],
)  # fmt: skip
def test_what_only_looks_personal_is_left(redactor, record, author):
    assert redactor.redact(record, author) == record
    assert redactor.scan([record]) == []


@pytest.mark.parametrize("weak", ["my secret password", "password_2024", "enter 123456"])
def test_a_weak_password_is_no_help_text(redactor, by_kind, weak):
    assert redactor.redact({"password": weak}) == {"password": "SECRET"}


def test_a_name_spares_keys_tools_and_products(redactor, by_kind):
    rest = {
        "Price": 3,
        "call": {"name": "ask_ada", "args": {}},
        "item": {"name": "Price Tag", "sku": "T1"},
    }
    trace = {"full_name": "Ada Price", "said": "The Price Tag is yours, Ms Price.", "ada_7": 1}
    assert redactor.redact(trace | rest) == rest | {
        "full_name": "NAME NAME",
        "said": "The Price Tag is yours, Ms NAME.",
        "NAME_7": 1,
    }


@pytest.mark.parametrize(
    "wrap", ["data:image/png;base64,{}", "{}", "See ![](data:audio/wav;base64,{})"]
)
def test_media_is_left_intact(redactor, wrap):
    noise = base64.b64encode(random.Random(0).randbytes(300)).decode()
    media = wrap.format(f"{noise}/AKIAIOSFODNN7EXAMPLE/Mia/4155552671+{noise}")
    redacted = redactor.redact(
        {"first_name": "Mia", "image": media, "said": f"{wrap.format(noise)} Mia"}
    )
    assert redacted["image"] == media
    assert redacted["said"] == f"{wrap.format(noise)} {redacted['first_name']}"
    assert redactor.scan(redacted) == []


def test_what_was_replaced_is_listed_without_the_values(redactor):
    inputs = {"messages": [{"role": "user", "content": "I'm Ana Ruiz, ana@example.com"}]}
    result = json.dumps({"ana@example.com": {"dob": "1990-04-05"}})
    redacted = redactor.redact_trace(
        [
            Part("inputs", inputs, Author.PERSON),
            Part("lookup", result, Author.APP),
            Part("outputs", ["ruiz"], Author.APP),
        ]
    )
    assert redacted.replacements() == [
        ("inputs.messages[].content", "email", "pattern", 1),
        ("inputs.messages[].content", "name", "prose", 2),
        ("lookup.*", "email", "pattern", 1),
        ("lookup.*.dob", "birth_date", "field", 1),
        ("outputs[]", "name", "repeat", 1),
    ]
