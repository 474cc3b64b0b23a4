"""Tables that are printed with spaces, ragged, or written in SQL. The cases are model-written."""

import pytest

from goldgate.redaction import Author


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "  first_name last_name\n0       Hope    Sparks",
            "  first_name last_name\n0       NAME    NAME",
        ),
        (
            "   surname         dob\n0   Bundle  1987-02-11",
            "   surname         dob\n0   NAME  BIRTH_DATE",
        ),
        (
            "ID  LAST NAME  PLAN\n1              Gold\n2   Bundle     Gold",
            "ID  LAST NAME  PLAN\n1              Gold\n2   NAME     Gold",
        ),
        (
            "id,last_name,note\n1,,so, so\n2,Sparks,ok",
            "id,last_name,note\n1,,so, so\n2,NAME,ok",
        ),
        (
            "insert into t (\"last_name\", seen) values ('O''Bundle', now()), ('Price', now());",
            "insert into t (\"last_name\", seen) values ('NAME', now()), ('NAME', now());",
        ),
        ("- **Okoro, Chidi** (away)\n- Austin, Texas", "- **NAME, NAME** (away)\n- Austin, Texas"),
    ],
)
def test_cells_are_judged_by_their_heading(redactor, by_kind, text, expected):
    assert redactor.redact(text, Author.APP) == expected


@pytest.mark.parametrize(
    "text",
    [
        "INSERT INTO users (first_name, last_name) VALUES (%s, :last), ('{first}', $2)",
        "CREATE TABLE u (\n  first_name  TEXT NOT NULL,\n  password    BYTEA\n);",
        "model User {\n  password  String\n  address   Address?\n}",
        "Options:\n  --password   Password for the server\n  --address    Where to listen",
        "Please give your address.  We ship daily.\nThen wait a bit.  It arrives soon.",
        "Address      Size   Perm\n0x7ffe0000   4096   rw",
        "date,merchant,amount\n2026-03-03,Ted Baker,120.00",
    ],
)
def test_code_help_and_shops_are_left(redactor, text):
    assert redactor.redact(text, Author.APP) == text
