"""Stand-ins keep their format, line up across spellings, and are known for ours."""

import ipaddress
import re
from datetime import date, datetime

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban, luhn

from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor

quick = settings(derandomize=True, deadline=None, max_examples=60)


def layout(text):
    return re.sub("[A-Z]", "A", re.sub(r"\d", "0", text))


def test_a_names_pseudonym_is_the_first_releases(redactor):
    record = {"first_name": "Mia", "street": "975 Sunset Drive"}
    assert list(redactor.redact(record).values()) == ["[NAME_jhnnmnrcqk]", "[ADDRESS_vdvvsfhmjg]"]


def test_typed_fields_pass_their_validators(redactor):
    record = {
        "card_number": "3782 822463 10005",
        "iban": "GB82 WEST 1234 5698 7654 32",
        "ssn": "536-90-4399",
        "postcode": "LS1 4AB",
        "phone": "(415) 555-2671",
    }
    others = {"email": "mia@example.com", "from": "203.0.113.42", "zip": 78750}
    made = redactor.redact(record | others)
    assert all(made[key] != value for key, value in (record | others).items())
    assert [layout(made[key]) for key in record] == list(map(layout, record.values()))
    assert luhn.is_valid(made["card_number"].replace(" ", ""))
    assert iban.is_valid(made["iban"], check_country=False)
    assert re.fullmatch(r"[a-z]+@[a-z]+\.example\.net", made["email"])
    assert ipaddress.ip_address(made["from"]) in ipaddress.ip_network("198.18.0.0/15")
    assert 99000 <= made["zip"] <= 99999
    assert redactor.scan(made) == []


@quick
@given(st.integers(2000000, 9999999))
def test_a_phone_number_is_valid_fictional_and_the_same_in_any_spelling(redactor, number):
    exchange, line = divmod(number, 10000)
    spellings = [f"(415) {exchange}-{line:04}", f"+1 415 {exchange} {line:04}", f"415{number}"]
    made = redactor.redact([{"phone": spelling} for spelling in spellings])
    [one] = {phonenumbers.parse(each["phone"], "US").national_number for each in made}
    assert phonenumbers.is_valid_number(phonenumbers.parse(f"+1{one}"))
    assert str(one)[3:8] == "55501"
    assert redactor.scan(made) == []


@pytest.mark.parametrize(
    ("national", "international"),
    [("07911 123456", "+44 7911 123456"), ("0455 12 34 56", "+32 455 12 34 56")],
)
def test_a_foreign_number_lines_up_without_its_country_code(redactor, national, international):
    said, field = redactor.redact([f"ring me on {national}", {"phone": international}])
    assert said.removeprefix("ring me on 0") == field["phone"][4:] != international[4:]


@quick
@given(
    st.dates(date(1931, 1, 1), date(2026, 1, 1)).filter(
        lambda day: day.month != 5
    ),  # May is short and long
    st.sampled_from(["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%Y/%m/%d"]),
)
def test_a_birth_date_is_the_same_day_in_any_layout(redactor, born, form):
    made = redactor.redact({"said": f"born {born.strftime(form)}", "dob": born.isoformat()})
    day = date.fromisoformat(made["dob"])
    assert datetime.strptime(made["said"], f"born {form}").date() == day != born  # noqa: DTZ007
    assert redactor.scan(made) == []


def test_a_typed_value_that_looks_like_a_surrogate_is_still_replaced(redactor):
    record = {"dob": "1912-03-04", "phone": "+1 218 555 0142", "zip": "99501"}
    assert not redactor.redact(record).items() & record.items()


def test_stand_ins_depend_on_the_key(redactor):
    record = {"email": "mia@example.com", "card_number": "4111111111111111", "last_name": "Li"}
    other = Redactor(Redaction(), b"other").redact(record)
    assert not redactor.redact(record).items() & other.items()
