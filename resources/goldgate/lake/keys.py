"""The key behind a lake's pseudonyms, and the fingerprint by which another is noticed."""

import hmac
import os
import secrets

from goldgate.errors import GoldgateError
from goldgate.lake.storage import Storage

KEY_VARIABLE = "GOLDGATE_PSEUDONYM_KEY"
_KEY_FILE, _FINGERPRINT_FILE = "pseudonym.key", "key_fingerprint"


def pseudonym_key(storage: Storage) -> bytes:
    given = os.environ.get(KEY_VARIABLE)
    key = given or storage.set_once(_KEY_FILE, secrets.token_hex(32))
    if not key.strip(" \t\r\n\0"):
        source = KEY_VARIABLE if given else f"{storage.location}/{_KEY_FILE}"
        raise GoldgateError(
            f"The pseudonym key in {source} is empty, so anyone could undo its pseudonyms. Put the "
            "key back or, if it is lost, remove the empty one and run `goldgate recover --new-key`."
        )
    return key.encode()


def key_fingerprint(storage: Storage) -> str:
    return hmac.digest(pseudonym_key(storage), b"fingerprint", "sha256").hex()[:16]


def require_same_key(storage: Storage) -> None:
    """The first key that is asked about is the lake's."""
    fingerprint = key_fingerprint(storage)
    if storage.set_once(_FINGERPRINT_FILE, fingerprint) != fingerprint:
        raise GoldgateError(changed_key("this lake"))


def accept_key(storage: Storage) -> None:
    storage.replace(_FINGERPRINT_FILE, key_fingerprint(storage))


def changed_key(user: str) -> str:
    return (
        f"The pseudonym key is not the one that {user} has used, so every pseudonym would change. "
        f"Put the key back, in {KEY_VARIABLE} or lake/{_KEY_FILE}. If it is lost, run "
        "`goldgate recover --new-key`."
    )
