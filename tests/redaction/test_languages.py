"""Prose that is not English. The cases are model-written."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hier ist klaus meier, wo ist mein paket", "hier ist NAME NAME, wo ist mein paket"),
        ("ik ben maartje de groot en ik wacht", "ik ben NAME NAME NAME en ik wacht"),
        ("hej det är erik lindqvist igen", "hej det är NAME NAME igen"),
        ("oi sou a larissa moreira, cadê meu pedido", "oi sou a NAME NAME, cadê meu pedido"),
        ("je veux parler avec nathalie", "je veux parler avec NAME"),
        ("mi hijo pablo tiene fiebre", "mi hijo NAME tiene fiebre"),
        ("Dile a Pablo que no puedo", "Dile a NAME que no puedo"),
        ("Envíalo a Kowalski por favor", "Envíalo a NAME por favor"),
        ("Bitte schicken Sie es an Sabine", "Bitte schicken Sie es an NAME"),
        ("maria de la cruz", "NAME NAME NAME NAME"),
        ("geboren am 3. März 1975", "geboren am BIRTH_DATE"),
        ("nasci em 5 de maio de 1991", "nasci em BIRTH_DATE"),
        ("родилась 7 июня 1984", "родилась BIRTH_DATE"),
        ("паспорт 4510 123456", "паспорт NATIONAL_ID"),
        ("mi dni es 48291736K", "mi dni es NATIONAL_ID"),
    ],
)
def test_personal_values_are_found(redactor, by_kind, text, expected):
    assert redactor.redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "zu lang",
        "Antwort zu lang",
        "Het mag niet te lang duren",
        "der koch hat das essen versalzen und die suppe war kalt",
        "tengo una duda sobre la luz y el gas",
        "Quiero pagar con Bizum",
        "Hej, jag vill ha ett recept på kanelbullar utan ägg",
        "kan jag betala med swish eller bara kort",
        "jeg har ikke fått varen min ennå",
        "Bestellt am 3. März 1975",
    ],
)
def test_a_languages_own_words_are_no_names(redactor, text):
    assert redactor.redact(text) == text


def test_fields_may_be_named_in_another_language(redactor, by_kind):
    record = {"Nachname": "Koch", "prénom": "Rose", "fecha_nacimiento": "1984-05-06", "nombre": 3}
    assert list(redactor.redact(record).values()) == ["NAME", "NAME", "BIRTH_DATE", 3]


def test_a_birth_date_in_another_language_recurs_and_passes_the_scan(redactor):
    first, second = redactor.redact(["geboren am 3. März 1975", "urodzona 3 marca 1975"])
    assert "1975" not in first + second
    assert redactor.redact(["geboren am 3. März 1975", "1975-03-03"])[1].startswith("191")
    assert redactor.scan([first, second]) == []
