"""What a single text loses, and what it keeps."""

import json
import re
import uuid
from urllib.parse import quote, quote_plus, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor
from goldgate.redaction.shapes import shapes

PERSONAL = [
    ("email", "mia.li+travel@example.co.uk"),
    ("email", "sean.o'brien@example.com"),
    ("email", "józef@przykład.pl"),
    ("phone", "(415) 555-2671"),
    ("phone", "415.555.2671"),
    ("phone", "1-800-555-2199"),
    ("phone", "555-123-4567"),
    ("phone", "4155552671"),
    ("phone", "+14155552671"),
    ("phone", "+44 (0)20 7123 4567"),
    ("phone", "0049 30 901820"),
    ("phone", "415\u2011555\u20112671"),
    ("card", "4111 1111 1111 1111"),
    ("card", "4111\xa01111\xa01111\xa01111"),
    ("card", "5555-5555-5555-4444"),
    ("card", "3782 822463 10005"),
    ("card", "6011111111111117"),
    ("iban", "DE89 3704 0044 0532 0130 00"),
    ("iban", "gb82west12345698765432"),
    ("iban", "BE68 5390 0754 7034"),
    ("national_id", "536-90-4399"),
    ("national_id", "AB 12 34 56 C"),
    ("national_id", "390.533.447-05"),
    ("national_id", "54362315K"),
    ("national_id", "RCCMNL83S18D969H"),
    ("national_id", "2341 2341 2346"),
    ("ip_address", "203.0.113.42"),
    ("ip_address", "2001:db8::8a2e:370:7334"),
    ("secret", "sk-proj-" + "a1B2" * 8),
    ("secret", "lsv2_pt_" + "0f" * 16 + "_abcdef1234"),
    ("secret", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("secret", "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN\n-----END PRIVATE KEY-----"),
]
HARMLESS = [
    "2026-11-01T12:30:45.123456+00:00",
    "2026-11-01 12:30:45 +0100",
    "at 1793536245 or 1793536245123 or 1793536245123456",
    "$4,155,552,671.00, $4155552671, 4155552671.25 and +12345678.90",
    "order no. 4155552671, passport expires 2030-01-01, upgraded to 2.4.1.0",
    "0.4111111111111111",
    "order 4155552671, order #415-555-2671, ORD-4155552671, 112-4155552-6712345",
    "tracking number 4111111111111111",
    "version 1.2.3.4, v10.0.0.1, Chrome/120.0.0.0, 1.2.3.4.5, pkg==1.2.3.4, 3.11.7",
    "items[1::2], std::vector, 12:30:45, 127.0.0.1",
    "logo@2x.png, react@18.2.0, git@github.com:acme/app.git",
    "4111111111111112",
    "6594 + 3925 + 5418 + 2452 + 5164",
    "Chrome 109.0.54.12, the phone 850/900/1800, call 2026-11-01, (ID: 4155552671)",
    "last_name: Optional[str]\nfirst_name: String\nuser.password = form.password",
    "First name:\nLast name:\nEmail:\n",
    "The licence is MIT, and the license costs 12000.",
    "Your password is incorrect. Reset your password: click the link.",
    "Please give the first name, last name and date of birth of each passenger.",
    "Authorization: Bearer YOUR_API_TOKEN",
    "book(first_name=first_name), max_tokens=4096, 100% sure, R&D",
]


@pytest.mark.parametrize(("kind", "value"), PERSONAL)
def test_the_whole_value_goes_and_nothing_else(redactor, by_kind, kind, value):
    text = "Sure, it is {} then. Thanks!"
    assert redactor.redact(text.format(value)) == text.format(kind.upper())
    assert kind in redactor.scan(json.dumps(f"Call me: {value}"))


@pytest.mark.parametrize(("kind", "value"), PERSONAL)
def test_the_second_scan_knows_a_stand_in(redactor, kind, value):
    redacted = redactor.redact(f"Call me: {value}")
    assert value not in redacted
    assert redactor.scan(json.dumps(redacted)) == []


@pytest.mark.parametrize(
    ("encode", "decode"),
    [
        (quote, unquote),
        (lambda text: quote(quote(text)), lambda text: unquote(unquote(text))),
        (json.dumps, json.loads),
    ],
)
@pytest.mark.parametrize(("kind", "value"), PERSONAL)
def test_an_encoded_value_gets_the_same_stand_in(redactor, kind, value, encode, decode):
    text = f"to:\n{value} end"
    assert decode(redactor.redact(encode(text))) == redactor.redact(text)


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_survives(redactor, text):
    assert redactor.redact(text) == text
    assert redactor.scan(json.dumps(text)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4111 1111 1111 1111 12/28", "CARD 12/28"),
        ("in 2026 4111 1111 1111 1111", "in 2026 CARD"),
        ("415-555-2671 415-555-2672", "PHONE PHONE"),
        ("415-555-2671x12", "PHONE"),
        ("+44 20 7946 0958 24 hours", "PHONE 24 hours"),
        ("电话4155552671邮箱mia@example.com谢谢", "电话PHONE邮箱EMAIL谢谢"),
        ("?q=" + quote_plus("card 4111 1111 1111 1111"), "?q=card+CARD"),
        ("'mia&#64;example.com'", "'EMAIL'"),
        ("For the order, 415-555-2671", "For the order, PHONE"),
        ("update 203.0.113.5 at hosts/203.0.113.5", "update IP_ADDRESS at hosts/IP_ADDRESS"),
        ("Mobile:\n723 813 266\nThanks", "Mobile:\nPHONE\nThanks"),
        ("ring me on 0455 12 34 56", "ring me on PHONE"),
        ("my number is 98765 43210.", "my number is PHONE."),
        ("Try 07700 900123 first", "Try PHONE first"),
        ("my card, 5038 0205 3771, is lost", "my card, CARD, is lost"),
        ("My driving licence is MORGA657054SM9IJ.", "My driving licence is NATIONAL_ID."),
        ("driver's license number: F162-8235-4011", "driver's license number: NATIONAL_ID"),
        ("sort code 20-45-45", "sort code IBAN"),
        ("почтаmia@example.comспасибо", "почтаEMAILспасибо"),
        ("адрес203.0.113.42и 536-90-4399да", "адресIP_ADDRESSи NATIONAL_IDда"),
        ("卡号4111111111111111谢谢", "卡号CARD谢谢"),
        ("I was born in Leeds on 5 April 1990.", "I was born in Leeds on BIRTH_DATE."),
        ("dob 04/05/90", "dob BIRTH_DATE"),
        ("card4111111111111111", "cardCARD"),
        ("?token=abcd1234efgh5678", "?token=SECRET"),
        ("password: correcthorse", "password: SECRET"),
        ("My name is Jane Doe and Jane is fine", "My name is NAME NAME and NAME is fine"),
        ("my SSN is 536904399.", "my SSN is NATIONAL_ID."),
        ("postgres://app:hunter2@db:5432/x", "postgres://app:SECRET@db:5432/x"),
        ("my password is hunter2!x.", "my password is SECRET."),
        ("http://203.0.113.42:80/a", "http://IP_ADDRESS:80/a"),
        ("IP address: 203.0.113.42", "IP address: IP_ADDRESS"),
        ("User(first_name='Mia') Hi Mia", "User(first_name='NAME') Hi NAME"),
        ('{"dob": "1990-04-05", "last_name": "Ng', '{"dob": "BIRTH_DATE", "last_name": "NAME'),
        ("/u?firstName=Mia&page=2", "/u?firstName=NAME&page=2"),
        ("**Date of Birth:** April 5th, 1990", "**Date of Birth:** BIRTH_DATE"),
        ("My address is 12 Elm Street, Austin and I", "My address is ADDRESS, ADDRESS and I"),
    ],
)
def test_a_value_is_cut_out_of_its_surroundings(redactor, by_kind, text, expected):
    assert redactor.redact(text) == expected


@pytest.mark.parametrize(
    ("region", "number"),
    [
        ("GB", "020 7946 0958"),
        ("DE", "030/901820"),
        ("FR", "06.12.34.56.78"),
        ("IN", "98765 43210"),
    ],
)
def test_national_numbers_follow_the_region(by_kind, region, number):
    redactor = Redactor(Redaction(region=region), b"key")
    assert redactor.redact(f"on {number}.") == "on PHONE."
    assert redactor.redact(HARMLESS) == HARMLESS


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.uuids(), st.text("0123456789", min_size=32, max_size=32), st.datetimes(), st.floats())
def test_ids_times_and_amounts_survive(redactor, some_id, digits, moment, amount):
    values = [str(some_id), str(uuid.UUID(digits)), some_id.hex, str(moment), f"{amount:.2f}"]
    assert redactor.redact(values) == values


@pytest.mark.slow
@pytest.mark.parametrize("shape", [s for s in shapes("US") if s.sign], ids=lambda s: s.kind)
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data())
def test_the_first_pass_misses_no_match_of_a_shape(shape, data):
    match = data.draw(st.from_regex(re.compile(shape.pattern, re.ASCII), fullmatch=True))
    assert re.search(shape.sign, match)
