"""Hurried typing, forms and pasted terminal output. The cases are model-written."""

import re

import pytest

from goldgate.redaction import Author


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi its John Smith", "Hi its NAME NAME"),
        ("its Sarah Johnson here", "its NAME NAME here"),
        ("yes its maria lopez", "yes its NAME NAME"),
        ("my name is sandra mcallister", "my name is NAME NAME"),
        ("its under nguyen, ta", "its under NAME, ta"),
        ("me and fatima are on the late one", "me and NAME are on the late one"),
        ("Sailings are at 0715 0940 1230 and 1600.", "Sailings are at 0715 0940 1230 and 1600."),
        ("Try 0715 0940 0230", "Try PHONE"),
        ("my phone is 0715 0940 1230", "my phone is PHONE"),
        ("my name is jo whitlock", "my name is NAME NAME"),
        ("my mum brenda whitlock is ill", "my mum NAME NAME is ill"),
        ("my name is john didnt get it", "my name is NAME didnt get it"),
        ("MY NAME IS GERALD SMITH I LIVE HERE", "MY NAME IS NAME NAME I LIVE HERE"),
        ("MY NAME IS GERALD SMITH CALLING AGAIN", "MY NAME IS NAME NAME CALLING AGAIN"),
        ("My name is Gerald I. Price", "My name is NAME NAME. NAME"),
        ("Bitte rufen Sie Anna Schmidt an und nicht mich", "Bitte rufen Sie NAME NAME an und nicht mich"),
        ("my bday is 4 September 1991", "my bday is BIRTH_DATE"),
        ("Hollis Abernathy 11/02/1958", "NAME NAME BIRTH_DATE"),
        ("John Smith 11/02/2018", "NAME NAME 11/02/2018"),
        ("dob 3/14/82, last visit was 03/04/2019", "dob BIRTH_DATE, last visit was 03/04/2019"),
        ("电话 13812947765", "电话 PHONE"),
        ("फोन ९८७६५४३२१०", "फोन PHONE"),
        ("im at flat 3, 118 cowgate", "im at ADDRESS, ADDRESS"),
        ("27 wexcombe road, swindon sn3 4pq", "ADDRESS, ADDRESS ADDRESS"),
    ],
)  # fmt: skip
def test_hurried_typing_loses_the_whole_value_and_no_more(redactor, by_kind, text, expected):
    assert redactor.redact(text) == expected


@pytest.mark.parametrize("author", [Author.PERSON, Author.APP, Author.MANUAL])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Emergency contact: Fenwick Varnhagen", "Emergency contact: NAME NAME"),
        ("**Next of kin:** Ysolde Varnhagen", "**Next of kin:** NAME NAME"),
        ("name on card R. Delacroix", "name on card NAME. NAME"),
        ("Address: The Old Forge, Nettlebed\nPlan: Gold", "Address: ADDRESS\nPlan: Gold"),
        ("we have your licence as H416-2285-9031", "we have your licence as NATIONAL_ID"),
        ("cvv 731", "cvv CARD"),
        ("4024007198765436 is my card", "CARD is my card"),
        ("Row(dob=datetime.date(2015, 12, 1))", "Row(dob=datetime.date(BIRTH_DATE))"),
    ],
)
def test_a_label_counts_whoever_wrote_it(redactor, by_kind, text, expected, author):
    assert redactor.redact(text, author) == expected


@pytest.mark.parametrize("text", ["cvv 731", "电话 13812947765", "9 Mill Lane, york yo1 7hh"])
def test_the_scan_knows_these_stand_ins(redactor, text):
    assert redactor.scan([redactor.redact(text)]) == []


@pytest.mark.parametrize("code", ["\x1b[{}m", "\x9b{}m", r"\x1b[{}m", r"\033[{}m", r"\u001b[{}m"])
@pytest.mark.parametrize(
    "value", ["4024007198765439", "646-273-9918", "John Smith", "mthorn@aol.com"]
)
def test_a_colour_code_hides_nothing_and_stays(redactor, code, value):
    coloured = f"{code.format('1;32')}{{}}{code.format(0)} ok".format
    assert value not in redactor.redact(coloured(value))
    assert redactor.redact(coloured(value)) == coloured(redactor.redact(value))
    assert redactor.scan([coloured(value)]) == redactor.scan([value])
    assert redactor.scan([redactor.redact(coloured(value))]) == []


def test_a_value_is_read_across_a_highlight_and_inside_a_title(redactor, by_kind):
    assert redactor.redact("4024\x1b[31m\x1b[K0071\x1b[m98765439") == "CARD"
    assert redactor.redact("\x1b]0;mthorn@aol.com\x07") == "\x1b]0;EMAIL\x07"


@pytest.mark.parametrize("author", [Author.PERSON, Author.APP])
@pytest.mark.parametrize(
    "text",
    [
        "I need birth control. It ran out 03/04/2019.",
        "NDC 0071-0155-23",
        "Can I take Ozempic?",
        "Do you treat Crohn's disease?",
        "necesito una cita",
        "Hi Team, Will I need to fast?",
        "Gerne. Bitte bringen Sie Ihre Versichertenkarte mit.",
        "Address: Street, City, State",
        "Emergency contact: Call Reception",
        "订单 13812947765",
        "[('A-1', datetime.date(1983, 12, 1))]",
    ],
)
def test_harmless_text_is_left(redactor, text, author):
    assert redactor.redact(text, author) == text


@pytest.mark.parametrize(("field", "typed"), [("Szabó", "szabo"), ("Walesa", "wałęsa")])
def test_a_name_recurs_with_or_without_its_accents(redactor, field, typed):
    record, reply = redactor.redact([{"last_name": field}, f"next is {typed}"], Author.APP)
    assert reply == f"next is {record['last_name']}"


@pytest.mark.parametrize(
    "step",
    [
        {"query": "select id, dob from patients", "rows": "[(7, datetime.date(1983, 12, 1))]"},
        {"columns": ["id", "birth_date"], "rows": [[7, "datetime.date(1983, 12, 1)"]]},
    ],
)
def test_a_date_in_a_printed_row_recurs(redactor, step):
    redacted = str(redactor.redact([step, "It is Dec 1, 1983."], Author.APP))
    assert "1983" not in redacted
    assert re.search(r"datetime\.date\(191\d, [1-9]\d?, [1-9]\d?\)", redacted)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my account number is 0049218833", "my account number is IBAN"),
        ("my pin is 4821", "my pin is SECRET"),
        ("psql --password Tr0ub4dor3 fails", "psql --password SECRET fails"),
        ("ZELLE PAYMENT TO JAMAL WHITFIELD 40.00", "ZELLE PAYMENT TO NAME NAME 40.00"),
        ("Signed: E. M. Goodall", "Signed: NAME. NAME. NAME"),
        ("I, ELSPETH MARY GOODALL, declare", "I, NAME NAME NAME, declare"),
        ("see C:\\Users\\jkowalczyk\\app.log", "see C:\\Users\\NAME\\app.log"),
        ("see /home/mlopez2/app.log", "see /home/NAME/app.log"),
    ],
)
@pytest.mark.parametrize("author", [Author.PERSON, Author.MANUAL])
def test_statements_deeds_and_logs_lose_their_people(redactor, by_kind, text, expected, author):
    assert redactor.redact(text, author) == expected


@pytest.mark.parametrize(
    "text",
    [
        "pin 13 is high",
        "Terraform says the state is locked",
        "/home/runner/work, /home/ec2-user/app and https://example.com/home/zorblat",
        "allow 10.1.0.0/16 and 224.0.0.1, with netmask 255.255.255.0 and DNS 8.8.8.8",
        "Can I carry leave from April to May?",
        "Was the 2021 High Court decision appealed?",
    ],
)
def test_machines_months_and_law_courts_are_nobody(redactor, text):
    assert redactor.redact(text) == text


def test_a_month_or_a_court_may_still_be_personal(redactor, by_kind):
    assert redactor.redact("ask April about the June rota").startswith("ask NAME about")
    assert redactor.redact("I live at 12 Crown Court") == "I live at ADDRESS"


def test_a_role_holds_a_name_only_if_its_value_reads_as_one(redactor, by_kind):
    people = {"approved_by": "Temperance Okafor", "manager": "Wren Baker", "owner": "Kiptoo"}
    others = {"agent": "Billing Agent", "created_by": "System", "client": "Google Chrome"}
    hidden = {"approved_by": "NAME NAME", "manager": "NAME NAME", "owner": "NAME"}
    assert redactor.redact(people | others, Author.APP) == hidden | others


def test_one_word_under_a_persons_key_is_a_name_unless_it_is_something_else(redactor, by_kind):
    people = {"driver": "Zorvath", "customer": "Grace"}
    others = {"user": "Guest", "db_driver": "Postgres", "sender": "ShipBot", "member": "Gold"}
    hidden = dict.fromkeys(people, "NAME")
    assert redactor.redact(people | others, Author.APP) == hidden | others


def test_a_pin_field_is_secret_only_if_it_is_long_enough(redactor, by_kind):
    assert redactor.redact([{"pin": 4821}, {"pin": 13}]) == [{"pin": "SECRET"}, {"pin": 13}]
