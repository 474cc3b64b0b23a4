"""Where LangSmith is, and who we are to it."""

import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from goldgate.errors import GoldgateError


@dataclass(frozen=True)
class Connection:
    endpoint: str
    api_key: str = field(repr=False)
    workspace_id: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        # There is no default address: a guess would send the key to another region's host.
        endpoint = os.environ.get("LANGSMITH_ENDPOINT", "").strip().rstrip("/")
        if not _is_url(endpoint):
            raise GoldgateError(
                "LANGSMITH_ENDPOINT is not set to a URL. Set it to your LangSmith API address, "
                "such as https://api.smith.langchain.com or https://eu.api.smith.langchain.com."
            )
        api_key = os.environ.get("LANGSMITH_API_KEY", "").strip()
        if not (api_key and api_key.isascii() and api_key.isprintable()):
            raise GoldgateError(
                "LANGSMITH_API_KEY is not set to a key. Create one under Settings in LangSmith."
            )
        workspace_id = os.environ.get("LANGSMITH_WORKSPACE_ID", "").strip()
        if not re.fullmatch(r"[0-9a-fA-F-]*", workspace_id):
            raise GoldgateError(
                "LANGSMITH_WORKSPACE_ID is not an id. Copy the workspace's id, not its name, "
                "from Settings in LangSmith."
            )
        return cls(endpoint, api_key, workspace_id or None)

    @property
    def root(self) -> str:
        """The address without the `/api/v1` that self-hosted endpoints end in."""
        return self.endpoint.removesuffix("/api/v1").removesuffix("/api")

    @property
    def host(self) -> str:
        """Safe to print: no credentials and no path."""
        return urlsplit(self.endpoint).netloc.rpartition("@")[2]


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_complete = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_complete) and text.isprintable()
