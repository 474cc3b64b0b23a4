"""What a word's company and its uses across a trace say about it. The cases are model-written."""

import pytest

from goldgate.redaction import Author


def exchange(question, reply):
    return [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Can I install Julia?", "Julia is approved."),
        ("Is it compatible with Alexa?", "Yes. Alexa has been tested."),
        ("Eggs Benedict was cold", "I have refunded the Eggs Benedict."),
        ("Is it better than the Russell Hobbs?", "No, Russell Hobbs gives a longer warranty."),
        ("Why the fee?", "Kari's Law requires it."),
        ("What do we run?", "Our stack is Docker, Jenkins and Terraform."),
        ("Which store?", "Use Postgres, Redis or Cassandra."),
        ("Should I try Enterprise or Zorvath?", "Zorvath has more cars."),
    ],
)
def test_a_name_that_is_used_as_a_thing_stays_throughout(redactor, question, reply):
    assert redactor.redact(exchange(question, reply)) == exchange(question, reply)


def test_one_sign_of_a_person_outweighs_those_of_a_thing(redactor, by_kind):
    redacted = redactor.redact(exchange("Can I install Julia?", "Hi Julia, you can."))
    assert redacted == exchange("Can I install NAME?", "Hi NAME, you can.")


@pytest.mark.parametrize("author", [Author.PERSON, Author.APP])
@pytest.mark.parametrize(
    "text",
    [
        "cc Procurement, Facilities and Priya",
        "Priya, Netflix and Spotify are included.",
        "We take Visa and Amex, Priya.",
        "Is there a Priya Shah? Priya Shah has checked out.",
        "Is this the Priya Shah who called? Priya Shah is my client.",
        "The Claimant Priya Shah was late.",
        "Please restart Priya's laptop, as Priya is waiting.",
    ],
)
def test_a_person_among_things_is_still_hidden(redactor, text, author):
    assert "Priya" not in redactor.redact(text, author)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write: love Dev and Marta", "Write: love NAME and NAME"),
        ("Sarah and Will are coming in April and May", "NAME and NAME are coming in April and May"),
        ("Invite Marta and Google", "Invite NAME and Google"),
        ("you're through to Shannice.", "you're through to NAME."),
        ("this is marguerite from Tesco", "this is NAME from Tesco"),
        ("pay it to me, R Mbeki", "pay it to me, NAME NAME"),
        ("sort code 20-45-77 account 43918820", "sort code IBAN account IBAN"),
        ("my cloud account 43918820 is locked", "my cloud account 43918820 is locked"),
        ("Do you cover M14 5RT?", "Do you cover ADDRESS?"),
        ("Is the M2 8GB in stock?", "Is the M2 8GB in stock?"),
    ],
)
def test_its_company_gives_a_value_away(redactor, by_kind, text, expected):
    assert redactor.redact(text) == expected


def test_a_login_made_of_an_initial_and_a_known_name_loses_the_name(redactor, by_kind):
    record = {"user": "hlarsen", "full_name": "Hedda Larsen", "note": "Ask Mark Smith for marks"}
    assert redactor.redact(record) == {
        "user": "hNAME",
        "full_name": "NAME NAME",
        "note": "Ask NAME NAME for marks",
    }


@pytest.mark.parametrize(
    ("text", "author", "expected"),
    [
        ("Delivered. Driver: Costel", Author.APP, "Delivered. Driver: NAME"),
        ("Hi Rosalind, it is fixed. Cheers, Mikkel", Author.MANUAL, "Hi NAME, it is fixed. Cheers, NAME"),
        ("Say: I am Clara, your assistant.", Author.MANUAL, "Say: I am Clara, your assistant."),
        ("@dmitri and @priya.shah, see @property", Author.PERSON, "@NAME and @NAME.NAME, see @property"),
        ("my temp password Wint3r!2025 fails", Author.PERSON, "my temp password SECRET fails"),
        ("password requirements, password Argon2id", Author.PERSON, "password requirements, password Argon2id"),
        ("It is me from 19 Canal Walk again", Author.PERSON, "It is me from ADDRESS again"),
        ("Is Crohn's covered? I have Crohn's disease.", Author.PERSON, "Is Crohn's covered? I have Crohn's disease."),
    ],
)  # fmt: skip
def test_the_marks_of_letters_chats_and_forms_count(redactor, by_kind, text, author, expected):
    assert redactor.redact(text, author) == expected
