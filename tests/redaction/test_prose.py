"""Names and addresses that only a sentence gives away. The cases are model-written."""

import pytest
from benchmarks.redaction import accuracy, corpora

from goldgate.redaction import Author, Part


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Hello, this is Noor Vasquez-Reid at 18 Alder Court, Leeds",
            "Hello, this is NAME NAME-NAME at ADDRESS, ADDRESS",
        ),
        ("hi im john smith, 18 alder road", "hi im NAME NAME, ADDRESS"),
        ("Please add Tunde Okonjo-Baptiste to it.", "Please add NAME NAME-NAME to it."),
        ("It was booked by Ludwig van der Berg.", "It was booked by NAME NAME NAME NAME."),
        ("Ask Mr Bundle or Dr. Zyx.", "Ask Mr NAME or Dr. NAME."),
        ("My surname is Table", "My surname is NAME"),
        ("My wife Hope can't log in", "My wife NAME can't log in"),
        ("Siobhan O'Neill's order is late", "NAME NAME's order is late"),
        ("Still waiting.\n\nRegards,\nXolani", "Still waiting.\n\nRegards,\nNAME"),
        ("Fwd from Hyun-woo Baek, for Kim Min-jun", "Fwd from NAME-NAME NAME, for NAME NAME-NAME"),
        ("A Ping-pong Table, a Li-po Battery and a Sun-tan Kit", "A Ping-pong Table, a Li-po Battery and a Sun-tan Kit"),
        ("REFUND FOR MARIA LOPEZ", "REFUND FOR NAME NAME"),
        ("Ich heiße Jörg Wendt und warte auf die Rechnung", "Ich heiße NAME NAME und warte auf die Rechnung"),
        ("Меня зовут Иван Петров", "Меня зовут NAME NAME"),
        ("我叫王小明。请找Maria Lopez谢谢", "我叫NAME。请找NAME NAME谢谢"),
        ("Flat 3, 9 Mill Lane\nYork YO1 7HH\nThanks", "ADDRESS, ADDRESS\nADDRESS ADDRESS\nThanks"),
        ("Ship to 40 W 5th Ave, Austin, TX 78750. I paid.", "Ship to ADDRESS, ADDRESS, ADDRESS ADDRESS. I paid."),
        ("Bitte an Lindenstraße 12, 10969 Berlin", "Bitte an ADDRESS, ADDRESS ADDRESS"),
        ("c'est au 12 rue de Rivoli", "c'est au ADDRESS"),
        ("Put it in Tom's name, or Nguyen Van An's", "Put it in NAME's name, or NAME NAME NAME's"),
        ("It is 4 The Green, Holt NR21 0AA", "It is ADDRESS, ADDRESS ADDRESS"),
        ("maria okafor", "NAME NAME"),
        ("Use PO Box 77 instead", "Use ADDRESS instead"),
        ("hola, soy María del Carmen Ibáñez y no puedo", "hola, soy NAME NAME NAME NAME y no puedo"),
        ("Reservation for Castellanos, party of 5", "Reservation for NAME, party of 5"),
        ("It was charged twice! - Tendai", "It was charged twice! - NAME"),
        ("I work with Priyanka and Oyelaran in billing", "I work with NAME and NAME in billing"),
        ("Either Zorvath or Maria will sign", "Either NAME or NAME will sign"),
        ("Refund John Lewis, not Tommy Hilfiger", "Refund NAME NAME, not Tommy Hilfiger"),
        ("मेरा नाम राहुल शर्मा है", "मेरा नाम NAME NAME है"),
        ("At mum's: Rose Cottage, Mill Lane, Upper Slaughter GL54 2JF", "At mum's: ADDRESS, ADDRESS, ADDRESS ADDRESS"),
        ("B-204, Shanti Apartments, MG Road, Pune 411001", "ADDRESS, ADDRESS, ADDRESS, ADDRESS ADDRESS"),
        ("en Calle de Alcalá 142, 3º B, 28009 Madrid", "en ADDRESS, ADDRESS, ADDRESS ADDRESS"),
        ("адрес: ул. Тверская, д. 14, кв. 52", "адрес: ADDRESS"),
        ("我住在北京市朝阳区建国路88号", "我住在ADDRESS"),
        ("nato il 7/6/1981", "nato il BIRTH_DATE"),
        ("Charge 4716-3392-0156-8843 instead", "Charge CARD instead"),
        ("| Licence | Tier |\n|---|---|\n| D4471902 | 2 |", "| Licence | Tier |\n|---|---|\n| NATIONAL_ID | 2 |"),
        ("住所は18 Alder Courtです", "住所はADDRESSです"),
    ],
)  # fmt: skip
def test_what_a_customer_types_is_hidden(redactor, by_kind, text, expected):
    assert redactor.redact(text) == expected


@pytest.mark.parametrize("author", [Author.PERSON, Author.APP])
@pytest.mark.parametrize(
    "text",
    [
        "I will track your parcel. Will you mark it as read? May I have the Bill?",
        "I bought the Family Bundle at Hobbs Hardware in Leeds.",
        "Does my Samsung Galaxy S24 work with Google Drive and Microsoft Teams?",
        "Is the Premium Plan cheaper than Netflix or Spotify?",
        "Flights from Florence to San Jose on Monday, May 20, please.",
        "It is a 2 hour drive, and I earned 500 Bonus Points on Route 66.",
        "The Allen key is missing from my Ralph Lauren bag.",
        "Why does `Celery` raise ValueError in PostgreSQL 16?",
        "Meine Rechnung für die Bestellung ist falsch und das Paket fehlt.",
        "Hola, quiero cancelar mi pedido. Gracias",
        "Your first name is required. Call me tomorrow.",
        "I'm Canadian, and I shop at Tesco in Stoke Newington.",
        'Traceback (most recent call last):\n  run(*args, **kwargs)\nArgs: AIMessage(content="")',
        "Is Zipcar cheaper than you? Can I pay with Klarna, and earn 2 Avios?",
        "Do you stock Flonase or Zyrtexa?",
        "Login through Okta fails, and I got an Invoce twice.",
        "Bitte senden Sie mir eine Clio, und nicht die Rechnung.",
        "Do you have a branch in Austin or Charlotte?",
        "It is off Mill Lane, past the bridge. Voucher order 4716-3392-0156-8843.",
        '{"license": "GPL-3.0", "password": "Too short", "address": "Street and number"}',
        "On Wall Street, New York, stocks fell 2000 points.",
        "Step 3 Select Place Order, then Close.",
    ],
)
def test_what_names_nobody_is_left(redactor, text, author):
    assert redactor.redact(text, author) == text
    assert redactor.scan([text]) == []


def test_a_customer_deserves_more_suspicion_than_a_manual(redactor, by_kind):
    text = "Tell Zorvath to wait."
    said = {
        role: redactor.redact({"role": role, "content": text})["content"]
        for role in ("user", "assistant", "system")
    }
    assert said == {"user": "Tell NAME to wait.", "assistant": text, "system": text}
    filled_template = Part("step", [{"role": "user", "content": text}], Author.STEP)
    assert redactor.redact_trace([filled_template]).replacements() == []


def test_a_retrieved_record_loses_a_full_name_that_no_list_has_whole(redactor, by_kind):
    record = "Call log: Mirela Dragomir rang. Hirer: Desmond Achebe. See Late Returns."
    hidden = "Call log: NAME NAME rang. Hirer: NAME NAME. See Late Returns."
    assert redactor.redact(record, Author.MANUAL) == hidden


def test_the_trace_shows_an_odd_word_to_be_a_product(redactor):
    question = {"role": "user", "content": "Zorvath is broken, and so is Billy Hemnes."}
    manual = {"page_content": "Zorvath syncs your files."}
    trace = [question, manual, {"name": "Billy Hemnes Bookcase", "sku": "B1"}]
    assert redactor.redact(trace) == trace
    assert redactor.redact(question) != question


def test_a_value_goes_everywhere_or_nowhere(redactor, by_kind):
    trace = [
        {"role": "user", "content": "Zorvath is at 18 Alder Court, Leeds. Ring 723 813 266"},
        {"role": "assistant", "content": "zorvath: 723813266, 18 Alder Ct. Leeds has a depot."},
    ]
    assert [message["content"] for message in redactor.redact(trace)] == [
        "NAME is at ADDRESS, Leeds. Ring PHONE",
        "NAME: PHONE, ADDRESS. Leeds has a depot.",
    ]


def test_a_bare_date_is_a_birth_date_where_one_was_asked_for(redactor, by_kind):
    answer = {"role": "user", "content": "5 April 1990"}
    assert redactor.redact([answer]) == [answer]
    asked = [{"role": "assistant", "content": "Your date of birth?"}, answer]
    assert redactor.redact(asked)[1]["content"] == "BIRTH_DATE"


@pytest.mark.skipif(not corpora.DATA.exists(), reason="../shared/data is absent")
def test_the_rates_hold_on_the_texts_that_the_rules_were_tuned_to(redactor):
    """The other half stays held out, for `python -m benchmarks.redaction`."""
    for rate in accuracy.missed(redactor.redact, held_out=False):
        assert len(rate.cases) <= rate.total * 0.05, rate
    for rate in accuracy.changed(redactor.redact, held_out=False):
        assert len(rate.cases) <= rate.total * 0.05, rate
