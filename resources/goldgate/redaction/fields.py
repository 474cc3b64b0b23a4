"""Which keys hold personal data, judged by their names and their neighbours."""

import re
from functools import lru_cache
from typing import Any

from goldgate.policy.redaction import Redaction
from goldgate.redaction.context import THING_KEY
from goldgate.redaction.people import is_full_name
from goldgate.redaction.spans import PSEUDONYM

# Verdicts on a key that are not kinds of personal data. A policy's kinds never begin with `_`.
THING = "_thing"
ANY_ID = "_any_id"
_BUSINESS = "_business"
_PERSON = "_person"
_BARE_NAME = "_bare_name"
_TOKEN = "_token"
_NOT_PERSONAL = "_not_personal"
_FINAL_VERDICTS = frozenset({None, THING, ANY_ID})

_PEOPLE = (
    "account_holder applicant attendee beneficiary buyer caller cardholder contact customer "
    "driver employee guest member passenger patient payee payer person recipient sender student "
    "traveler traveller user"
)
_FIELDS = {
    "name": "first_name last_name middle_name full_name given_name family_name maiden_name "
    "legal_name preferred_name surname forename nickname fname lname name_on_card "
    "holder_name my_name "
    + " ".join(f"{person}_name" for person in _PEOPLE.split() if person != "user"),
    "address": "address addr address_line street street_name house_number zip zip_code postcode "
    "postal_code ship_to bill_to",
    "birth_date": "dob date_of_birth birth_date birthday",
    "email": "email email_address",
    "phone": "phone phone_number phone_no telephone tel mobile mobile_number cell_phone fax msisdn",
    "card": "card_number credit_card_number cc_number cvv cvc security_code",
    "iban": "iban bank_account_number",
    "national_id": "ssn social_security_number national_id tax_id passport passport_number "
    "drivers_license driver_license drivers_license_number national_insurance_number",
    "secret": "password passwd passphrase secret api_key secret_key access_key private_key "
    "access_token refresh_token auth_token api_token session_token id_token",
    _PERSON: _PEOPLE,
    _BUSINESS: "business company hotel merchant organization restaurant shop store vendor",
    _NOT_PERSONAL: "ip_address mac_address web_address server_address memory_address "
    "contract_address bind_address remote_addr",
}
_EXACT = {
    **dict.fromkeys(("name", "displayname"), _BARE_NAME),
    **dict.fromkeys(("token", "authorization", "cookie"), _TOKEN),
    **dict.fromkeys(("id", "ids", "reference"), ANY_ID),
}

# Parts of an address or a name that single out nobody, and that an app often branches on.
_COARSE = re.compile(
    r"(?:^|_)(?:city|town|state|province|region|country|country_code|type|kind|label|status|"
    r"title|id|at|verified|default|primary|description|error|message|result)$"
)
_OF_A_PERSON = re.compile(r"(?:customer|user|patient|member|employee)_id|age|gender")
_OF_A_THING = frozenset({"price", "sku", "quantity", "run_type", "arguments", "args", "parameters"})
_OF_A_PRODUCT = frozenset({"product_id", "item_id", "brand", "variants", "in_stock"})
_SCHEMA_WORDS = frozenset(
    "type description title format pattern enum default examples items properties required anyOf "  # noqa: SIM905
    "oneOf allOf $ref nullable minLength maxLength minimum maximum additionalProperties".split()
)
_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+")
_NAME_LIKE = re.compile(r"[^\W\d_]+(?:[ ,.'\u2019-]{1,2}[^\W\d_]+){0,5}\.?")
_LONGEST_KEY = 80


def key_words(key: str) -> list[str]:
    """`billingAddress2`, `billing-address` and `BILLING_ADDRESS` have the same words."""
    return [word.lower() for word in _KEY_WORD.findall(key)]


def _is_schema(value: Any) -> bool:
    """A tool's JSON Schema names personal fields but holds nobody's data."""
    return isinstance(value, dict) and value.keys() <= _SCHEMA_WORDS


def _is_name_like(value: Any) -> bool:
    return isinstance(value, str) and _NAME_LIKE.fullmatch(value) is not None


class Fields:
    def __init__(self, settings: Redaction) -> None:
        self._finds_names = "name" in settings.detectors
        self._finds_secrets = "secret" in settings.detectors
        self.kinds = {
            name: kind
            for kind, names in _FIELDS.items()
            if kind in settings.detectors or kind.startswith("_")
            for name in names.split()
        }
        self.kinds |= {name: kind for kind, names in settings.fields.items() for name in names}
        self.kinds |= dict.fromkeys(settings.keep_fields, _NOT_PERSONAL)
        self._by_ending = {"".join(key_words(name)): kind for name, kind in self.kinds.items()}
        self._verdict = lru_cache(maxsize=8192)(self._judge)

    def _judge(self, key: str) -> str | None:
        """The longest known ending decides: `home_address` is an address, `ip_address` is not."""
        words = key_words(PSEUDONYM.sub(" ", key)) if len(key) <= _LONGEST_KEY else []
        for first in range(len(words)):
            ending = "".join(words[first:])
            for singular in (ending, ending.removesuffix("s"), ending.removesuffix("es")):
                if singular in self._by_ending:
                    return self._by_ending[singular]
        return _EXACT.get("".join(words)) or (THING if THING_KEY.search("_".join(words)) else None)

    def of_label(self, label: str) -> str | None:
        """The kind of personal data that follows this label in a text."""
        kind = self._verdict(label)
        return kind if kind and not kind.startswith("_") else None

    def of_entries(self, record: dict[str, Any], around: str | None) -> list[str | None]:
        """What each value is, given what the record itself was taken for."""
        verdicts = list(map(self._verdict, record))
        if around is None and _FINAL_VERDICTS.issuperset(verdicts):
            return verdicts
        return [
            self._of_entry(record, key, kind, around) if kind or around else None
            for key, kind in zip(record, verdicts, strict=True)
        ]

    def _of_entry(
        self, record: dict[str, Any], key: str, kind: str | None, around: str | None
    ) -> str | None:
        value = record[key]
        if kind == _NOT_PERSONAL or _is_schema(value):
            return None
        if kind == _BARE_NAME:
            return "name" if self._names_a_person(record, value, around) else None
        if kind == _TOKEN:  # a model's output is made of tokens too
            is_credential = isinstance(value, str) and re.fullmatch(
                r"(?=.*\d)(?:\w+ )?\S{16,}.*", value
            )
            return "secret" if is_credential and self._finds_secrets else None
        if kind or around is None or around.startswith("_"):
            return kind
        return None if _COARSE.search("_".join(key_words(key))) else around

    def of_leaf(self, value: str, kind: str) -> str | None:
        """The kind of personal data that this value is as a whole, under a key of that kind."""
        if kind == _PERSON:
            is_full_name = _is_name_like(value) and value.istitle() and 1 <= value.count(" ") <= 2
            return "name" if is_full_name and self._finds_names else None
        return None if kind.startswith("_") or not fits(kind, value) else kind

    def _names_a_person(self, record: dict[str, Any], value: Any, around: str | None) -> bool:
        """Tools and products have a `name` too."""
        if not self._finds_names or around == _BUSINESS or not _OF_A_THING.isdisjoint(record):
            return False
        if isinstance(value, dict):
            return "first" in value or "last" in value or "given" in value
        return _is_name_like(value) and (
            around in (_PERSON, "address", "name")
            or record.get("role") == "user"
            or any(
                self._verdict(key) in ("email", "phone", "birth_date", "national_id", "address")
                or _OF_A_PERSON.fullmatch(key)
                for key in record
            )
            or (around != THING and _OF_A_PRODUCT.isdisjoint(record) and is_full_name(value))
        )


_BLANKS = frozenset(
    {"", "n/a", "na", "none", "null", "unknown", "string", "str", "true", "false", "redacted"}
    | {"yes", "no", "user", "human", "customer", "guest", "anonymous"}
)


def fits(kind: str, value: str) -> bool:
    """False for what a field holds in place of data: `"email": "sent"`, `"dob": "unknown"`."""
    if value.strip().lower() in _BLANKS or not any(map(str.isalnum, value)):
        return False
    if kind == "email":
        return "@" in value and len(value.split()) == 1
    if kind in ("phone", "card", "iban", "national_id", "birth_date"):
        return len(value) <= 60 and sum(map(str.isdigit, value)) >= (5 if kind == "phone" else 1)
    return True
