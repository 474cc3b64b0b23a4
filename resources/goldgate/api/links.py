"""Addresses of pages in LangSmith's UI."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from goldgate.api.connection import Connection


@dataclass(frozen=True)
class Links:
    connection: Connection
    workspace_id: str
    project_id: str

    def project(self) -> str:
        return self._page("projects", "p", self.project_id)

    def run(self, run_id: str) -> str:
        return self._page("projects", "p", self.project_id, "r", run_id)

    def _page(self, *steps: str) -> str:
        # Cloud's UI is on the API's host without the `api.` label. A self-hosted one is beside it.
        root, host = urlsplit(self.connection.root), self.connection.host
        if host.endswith(".smith.langchain.com"):
            host = host.replace("api.", "", 1)
        path = "/".join(quote(step, safe="") for step in ("o", self.workspace_id, *steps))
        return f"{root.scheme}://{host}{root.path}/{path}"
