"""Delivers messages to Slack, email, webhooks and whatever else Apprise reaches."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from string import Template
from typing import TYPE_CHECKING

from tenacity import Retrying, retry_if_not_result, stop_after_attempt, wait_exponential

from goldgate.errors import UsageError

if TYPE_CHECKING:
    from apprise import Apprise

ATTEMPTS = 3

# Apprise logs a URL that it cannot parse, secret and all. A filter, unlike `disabled`, outlasts
# whatever configures logging later.
logging.getLogger("apprise").addFilter(lambda _: False)


@dataclass(frozen=True)
class Destination:
    """One entry of `alerts.to`. Its URL is a secret, so messages name it by its position."""

    position: int
    entry: str

    def __repr__(self) -> str:
        return f"alerts.to[{self.position}]"

    @property
    def id(self) -> str:
        """Outlasts a reordering of the list, and a new secret in the same variable."""
        return sha256(self.entry.encode()).hexdigest()[:16]

    def connect(self) -> "Apprise":
        from apprise import Apprise  # Slow to import, and most runs send nothing.

        template = Template(self.entry)
        # A password written in place may hold a dollar sign of its own.
        named = (
            template.get_identifiers() if self.entry.startswith("$") or "${" in self.entry else []
        )
        if unset := [name for name in named if not os.environ.get(name)]:
            raise UsageError(f"{self}: the environment variable {unset[0]} is not set. Set it.")
        url = template.safe_substitute({name: os.environ[name].strip() for name in named})
        if (service := Apprise.instantiate(url)) is None:
            raise UsageError(
                f"{self} is not an Apprise URL. Use slack://, mailto://, or jsons://host/path "
                "for a webhook."
            )
        return Apprise(service)

    def send(self, title: str, body: str, *, is_good_news: bool) -> bool:
        """Whether the message was accepted, within a few seconds of trying."""
        retrying = Retrying(
            retry=retry_if_not_result(bool),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(0.25),
            retry_error_callback=lambda _: False,
        )
        kind = "success" if is_good_news else "warning"
        notify = self.connect().notify
        return bool(retrying(notify, body, title, kind, body_format="text"))


def destinations(entries: Sequence[str]) -> list[Destination]:
    return [Destination(*each) for each in enumerate(dict.fromkeys(entries))]
