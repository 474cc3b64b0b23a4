"""Who is let in: API keys, the workspace header and rate limits."""

import math
import re
import time
from dataclasses import dataclass

from starlette.datastructures import Headers

from goldgate.sandbox.faults import Reply, Request
from goldgate.sandbox.records import WORKSPACE_ID
from goldgate.sandbox.switches import Switches

# Requests and seconds; the first match applies. Where LangSmith's pages differ, the lower figure.
RATE_LIMITS = {
    r"POST /api/v2/runs/query": (300, 10),
    r"POST /api/v1/feedback$": (5000, 60),
    r"GET /api/v1/examples": (5000, 60),
    r"\w+ /api/v1/repos": (100, 60),
    r"\w+ /api/v1/commits": (2000, 60),
    r"": (2000, 60),
}


@dataclass
class Window:
    opened_at: float
    requests: int = 0


class Admission:
    def __init__(self) -> None:
        self._windows: dict[tuple[str, str], Window] = {}

    def refusal(self, request: Request, headers: Headers, switches: Switches) -> Reply | None:
        if request.path == "/api/v1/info":
            return None
        key, workspace = headers.get("x-api-key", ""), headers.get("x-tenant-id")
        if switches.api_key not in (None, key):
            return Reply(401, {"detail": "Invalid token"})
        if switches.org_scoped_key and request.path != "/api/v1/workspaces":
            if not workspace:
                return Reply(403, {"error": "org_scoped_key_requires_workspace"})
            if workspace != WORKSPACE_ID:
                return Reply(403, {"detail": "Forbidden"})
        return self._throttle(request, key, switches) if switches.rate_limits else None

    def _throttle(self, request: Request, key: str, switches: Switches) -> Reply | None:
        route = next(route for route in RATE_LIMITS if re.match(route, str(request)))
        allowed, seconds = RATE_LIMITS[route]
        length, clock = seconds * switches.rate_window_scale, time.monotonic()
        window = self._windows.get((key, route))
        if window is None or clock >= window.opened_at + length:
            window = self._windows[key, route] = Window(clock)
        window.requests += 1
        if window.requests <= max(1, allowed * switches.rate_limit_scale):
            return None
        wait = math.ceil(window.opened_at + length - clock)
        headers = {"Retry-After": str(wait)} if switches.retry_after else {}
        return Reply(429, {"detail": "Rate limit exceeded"}, headers)
