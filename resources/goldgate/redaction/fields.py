"""Which keys hold personal data, judged by their names and their neighbours."""

import re
from functools import lru_cache
from typing import Any

from goldgate.policy.redaction import Redaction
from goldgate.redaction.context import THING_KEY
from goldgate.redaction.lexicon import UNACCENTED, look_up, words
from goldgate.redaction.names.alone import (
    could_be_name,
    has_a_listed_name,
    is_a_thing,
    is_full_name,
    is_name_by_itself,
)
from goldgate.redaction.names.cues import PEOPLE
from goldgate.redaction.placeholders import fits
from goldgate.redaction.spans import PSEUDONYM

# Verdicts on a key that are not kinds of personal data. A policy's kinds never begin with `_`.
THING = "_thing"
ANY_ID = "_any_id"
KEPT = "_kept"
"""A product, shop or town, or a field under `keep_fields`."""
TOOL = "_tool"
KEY = "_key"
_BUSINESS = "_business"
_PERSON = "_person"
_ROLE = "_role"
"""Often a person, but it may be a firm, a team or a program."""
_BARE_NAME = "_bare_name"
_TOKEN = "_token"
_LICENCE = "_licence"
_PIN = "_pin"
_NOT_PERSONAL = "_not_personal"
_FINAL_VERDICTS = frozenset({None, THING, ANY_ID})
_JUDGED_BY_VALUE = frozenset({_BARE_NAME, _PERSON, _ROLE, _TOKEN, _LICENCE, _PIN})

_ROLES = (
    "agent approver assignee attorney author candidate claimant client committer defendant "
    "dependant dependent doctor guardian landlord manager owner plaintiff recruiter "
    "reporter requester reviewer signatory spouse supervisor tenant witness"
)
_FIELDS = {
    "name": "first_name last_name middle_name full_name given_name family_name maiden_name "
    "legal_name preferred_name surname forename nickname fname lname name_on_card "
    "holder_name my_name vorname nachname familienname prenom nom_de_famille apellido "
    "nombre_completo cognome sobrenome nome_completo voornaam achternaam "
    + " ".join(f"{person}_name" for person in PEOPLE.split() if person != "user"),
    "address": "address addr address_line street street_name house_number zip zip_code postcode "
    "postal_code ship_to bill_to adresse anschrift strasse postleitzahl plz code_postal "
    "codigo_postal indirizzo endereco adres",
    "birth_date": "dob date_of_birth birth_date birthday geburtsdatum date_de_naissance "
    "date_naissance fecha_de_nacimiento fecha_nacimiento data_di_nascita data_nascita "
    "data_de_nascimento data_nascimento geboortedatum",
    "email": "email email_address",
    "phone": "phone phone_number phone_no telephone tel mobile mobile_number cell_phone fax msisdn "
    "contact_number callback_number caller_id wa_id telefon telefonnummer telefono telefone "
    "telefoon telefoonnummer movil celular",
    "card": "card_number credit_card_number cc_number cvv cvc security_code",
    "iban": "iban account_number account_no sort_code kontonummer",
    "national_id": "ssn social_security_number national_id tax_id passport passport_number "
    "drivers_license driver_license drivers_license_number national_insurance_number "
    "driving_licence driving_licence_number drivers_licence licence_number license_number",
    "secret": "password passwd passphrase secret api_key secret_key access_key private_key "
    "access_token refresh_token auth_token api_token session_token id_token",
    _PERSON: PEOPLE,
    _ROLE: " ".join(f"{role} {role}_name" for role in _ROLES.split()) + " assigned_to holder",
    _PIN: "pin pin_code passcode otp otp_code",
    _BUSINESS: "business company hotel merchant organization restaurant shop store vendor",
    KEPT: "city town country province brand plan product_name item_name plan_name brand_name "
    "store_name shop_name company_name business_name merchant_name hotel_name city_name "
    "restaurant_name venue manufacturer airline carrier model model_name",
    TOOL: "tool tool_name function_name",
    _NOT_PERSONAL: "ip_address mac_address web_address server_address memory_address "
    "contract_address bind_address remote_addr package_manager user_agent",
}
_EXACT = {
    **dict.fromkeys(("name", "displayname", "nom", "nombre", "nome", "naam"), _BARE_NAME),
    **dict.fromkeys(("token", "authorization", "cookie"), _TOKEN),
    **dict.fromkeys(("licence", "license", "licenceno", "licenseno"), _LICENCE),
    **dict.fromkeys(("id", "ids", "reference"), ANY_ID),
}

# Parts of an address or a name that single out nobody, and that an app often branches on.
_COARSE = re.compile(
    r"(?:^|_)(?:city|town|state|province|region|country|country_code|type|kind|label|status|"
    r"title|id|at|verified|default|primary|description|error|message|result)$"
)
_OF_A_PERSON = re.compile(r"(?:customer|user|patient|member|employee)_id|age|gender")
_OF_A_TOOL = words("run_type arguments args parameters input_schema tool_call_id")
_TOOL_TYPES = ("tool", "tool_use", "function")
_OF_A_PRODUCT = words(
    "sku product_id item_id brand variants in_stock store_id shop_id opening_hours hours cuisine "
    "population"
)
_LABEL_KEYS = (
    *("key", "field", "name", "label", "attribute", "property", "column", "slot", "type"),
    *("Key", "Name", "field_name", "entity", "question", "title", "id"),
)
_VALUE_KEYS = words("value values val answer Value field_value new_value old_value")
_SCHEMA_WORDS = words(
    "type description title format pattern enum default examples items properties required anyOf "
    "oneOf allOf $ref nullable minLength maxLength minimum maximum additionalProperties"
)
_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+")
IDENTIFIER = re.compile(r"[A-Za-z_$][\w.:/-]{0,79}", re.ASCII)
_NAME_LIKE = re.compile(r"[^\W\d_]+(?:[ ,.'\u2019-]{1,2}[^\W\d_]+){0,5}\.?")
# Software has a licence too, and a circuit has pins.
_NUMBERS = {
    _LICENCE: ("national_id", re.compile(r"(?=(?:\D*\d){5})[A-Z\d -]{5,24}")),
    _PIN: ("secret", re.compile(r"\d{4,8}")),
}
_DONE_BY = re.compile(r"(?:(?<!sort)(?<!order)(?<!group)ed|written|sent|paid|seen)by$")
_LONGEST_KEY, _MOST_WORDS = 80, 4


def key_words(key: str) -> list[str]:
    """`billingAddress2`, `billing-address` and `BILLING_ADDRESS` have the same words."""
    return [word.lower() for word in _KEY_WORD.findall(key.translate(UNACCENTED))]


def _is_schema(value: Any) -> bool:
    """A tool's JSON Schema names personal fields but holds nobody's data."""
    return isinstance(value, dict) and value.keys() <= _SCHEMA_WORDS


def _is_name_like(value: Any) -> bool:
    return isinstance(value, str) and _NAME_LIKE.fullmatch(value) is not None


def _is_identifier(value: Any) -> bool:
    return isinstance(value, str) and IDENTIFIER.fullmatch(value) is not None


def _is_label(value: Any) -> bool:
    """As against a sentence, which a `plan` may be too."""
    if not isinstance(value, str) or len(value) > _LONGEST_KEY:
        return False
    parts = value.split()
    return len(parts) <= 3 or sum(map(str.islower, parts)) <= 1


class Fields:
    def __init__(self, settings: Redaction) -> None:
        self._finds_names = "name" in settings.detectors
        self._detectors = settings.detectors
        self.kinds = {
            name: kind
            for kind, names in _FIELDS.items()
            if kind in settings.detectors or kind.startswith("_")
            for name in names.split()
        }
        self.kinds |= {name: kind for kind, names in settings.fields.items() for name in names}
        self.kinds |= dict.fromkeys(settings.keep_fields, KEPT)
        self._by_ending = {"".join(key_words(name)): kind for name, kind in self.kinds.items()}
        self.of_key = lru_cache(maxsize=8192)(self._judge)

    def _judge(self, key: str) -> str | None:
        """The longest known ending decides: `home_address` is an address, `ip_address` is not."""
        parts = key_words(PSEUDONYM.sub(" ", key)) if len(key) <= _LONGEST_KEY else []
        for first in range(len(parts)):
            ending = "".join(parts[first:])
            for singular in (ending, ending.removesuffix("s"), ending.removesuffix("es")):
                if singular in self._by_ending:
                    return self._by_ending[singular]
        if THING_KEY.search("_".join(parts)):
            return THING
        if parts[-1:] == ["by"] and _DONE_BY.search("".join(parts)):
            return _ROLE
        return _EXACT.get("".join(parts)) or (ANY_ID if parts[-1:] in (["id"], ["ids"]) else None)

    def is_field(self, label: str) -> bool:
        """Whether a table's heading or a tag names something that may be personal."""
        verdict = self.of_key(label) if label.count(" ") < _MOST_WORDS else None
        return verdict is not None and (verdict in _JUDGED_BY_VALUE or not verdict.startswith("_"))

    def is_kept(self, label: str) -> bool:
        return self.of_key(label) in (KEPT, _BUSINESS)

    def of_label(self, label: str) -> str | None:
        """The kind of personal data that follows this label in a text."""
        kind = self.of_key(label)
        return kind if kind and not kind.startswith("_") else None

    def of_entries(self, record: dict[str, Any], around: str | None) -> list[str | None]:
        """What each value is, given what the record itself was taken for."""
        verdicts = list(map(self.of_key, record))
        if not _VALUE_KEYS.isdisjoint(record) and (named := self._of_pair(record)):
            verdicts = [
                named if key in _VALUE_KEYS else None if key in _LABEL_KEYS else verdict
                for key, verdict in zip(record, verdicts, strict=True)
            ]
        if around is None and _FINAL_VERDICTS.issuperset(verdicts):
            return verdicts
        return [
            self._of_entry(record, key, kind, around) if kind or around else None
            for key, kind in zip(record, verdicts, strict=True)
        ]

    def _of_pair(self, record: dict[str, Any]) -> str | None:
        """As in `{"key": "last_name", "value": "Okonjo"}`."""
        labels = (record[key] for key in _LABEL_KEYS if isinstance(record.get(key), str))
        return next((self.of_key(label) for label in labels if self.is_field(label)), None)

    def _of_entry(
        self, record: dict[str, Any], key: str, kind: str | None, around: str | None
    ) -> str | None:
        value = record[key]
        if kind == _NOT_PERSONAL or _is_schema(value):
            return None
        if kind == TOOL:
            return TOOL if _is_identifier(value) else None
        if kind == _BARE_NAME:
            return self._of_bare_name(record, value, around)
        if kind == _TOKEN:  # a model's output is made of tokens too
            is_credential = isinstance(value, str) and re.fullmatch(
                r"(?=.*\d)(?:\w+ )?\S{16,}.*", value
            )
            return "secret" if is_credential and "secret" in self._detectors else None
        if kind in (_BUSINESS, KEPT):
            return KEPT if _is_label(value) else _BUSINESS
        if kind or around is None or around.startswith("_"):
            return kind
        return None if _COARSE.search("_".join(key_words(key))) else around

    def of_leaf(self, value: str, kind: str) -> str | None:
        """The kind of personal data that this value is as a whole, under a key of that kind."""
        if kind in (_PERSON, _ROLE):
            is_name = _is_name_like(value) and value[0].isupper() and could_be_name(value)
            is_plain = is_name and (" " in value or is_name_by_itself(value))
            is_plain = is_plain and (kind == _PERSON or has_a_listed_name(value))
            return "name" if is_plain and self._finds_names else None
        if kind in _NUMBERS:
            kind, shape = _NUMBERS[kind]
            return kind if kind in self._detectors and shape.fullmatch(value) else None
        return None if kind.startswith("_") or not fits(kind, value) else kind

    def _of_bare_name(self, record: dict[str, Any], value: Any, around: str | None) -> str | None:
        """Tools, products, shops and towns have a `name` too."""
        is_tool = record.get("role") in ("tool", "function") or record.get("type") in _TOOL_TYPES
        if is_tool or not _OF_A_TOOL.isdisjoint(record):
            return TOOL if _is_identifier(value) else None
        if isinstance(value, dict):
            is_split = "first" in value or "last" in value or "given" in value
            return "name" if is_split and self._finds_names else None
        if not (self._finds_names and _is_name_like(value)):
            return KEPT if _is_label(value) and not _OF_A_PRODUCT.isdisjoint(record) else None
        beside = set(map(self.of_key, record))
        if around == _PERSON or not beside.isdisjoint(("birth_date", "national_id")):
            return None if is_a_thing(value) else "name"
        if around == _BUSINESS or not _OF_A_PRODUCT.isdisjoint(record):
            return KEPT
        if (
            around in ("address", "name")
            or record.get("role") == "user"
            or not beside.isdisjoint(("email", "phone", "address"))
            or any(_OF_A_PERSON.fullmatch("_".join(key_words(key))) for key in record)
        ):
            return "name" if could_be_name(value) or _is_in_email(value, record) else None
        if around == _ROLE:
            return _ROLE
        if around == THING or "price" in record or "quantity" in record:
            return None if is_full_name(value) and look_up(value.split()[0]).is_common else KEPT
        return "name" if is_full_name(value) else None


def _is_in_email(name: str, record: dict[str, Any]) -> bool:
    mailbox = str(record.get("email")).partition("@")[0].lower()
    return not is_a_thing(name) and all(word in mailbox for word in name.lower().split())
