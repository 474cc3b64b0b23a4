"""A server that costs next to nothing: rows are rendered beforehand, and a page is one slice.

Whatever is not a page of runs or feedback goes to an empty sandbox's routes.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import accumulate
from multiprocessing.connection import Connection
from socket import create_server
from urllib.parse import parse_qsl

import orjson
import uvicorn
from benchmarks.ingest.traffic import Traffic, empty_workspace
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from goldgate.sandbox import Faults, Switches, Workspace
from goldgate.sandbox.gateway import Gateway
from goldgate.sandbox.records import Row, first_time, to_time
from goldgate.sandbox.routes import build_app
from goldgate.sandbox.store.table import EARLIEST, LATEST


class Rendered:
    """Rows newest first, in one buffer."""

    def __init__(self, rows: Iterable[tuple[datetime, bytes]]) -> None:
        newest_first = sorted(rows, reverse=True)
        self.times = [time for time, _ in reversed(newest_first)]
        lines = [line for _, line in newest_first]
        self._text = b",".join(lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def page(self, low: int, high: int, offset: int, size: int) -> tuple[bytes, bool]:
        """Of the rows from `low` to `high` in time order: one page, and whether more follow."""
        first, end = len(self.times) - high + offset, len(self.times) - low
        if first >= end:
            return b"[]", False
        rows = self._text[self._starts[first] : self._starts[min(end, first + size)] - 1]
        return b"[%b]" % rows, first + size < end


class Pages:
    def __init__(self, traffic: Traffic, kinds: Collection[str]) -> None:
        runs, feedback = [], []
        for run, rows, _ in traffic.traces():
            if "runs" in kinds:
                runs.append((first_time(run, "start_time"), _render(run)))
            if "feedback" in kinds:
                feedback += [(first_time(r, "created_at"), _render(r)) for r in rows]
        self.runs, self.feedback = Rendered(runs), Rendered(feedback)
        workspace = Workspace(empty_workspace(), Switches())
        self.others = Gateway(build_app(workspace), workspace, Faults(), [])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].endswith("/feedback"):
            body = self._feedback(dict(parse_qsl(scope["query_string"].decode())))
        elif scope["path"].endswith("/runs/query"):
            body = self._runs(await Request(scope, receive).json())
        else:
            return await self.others(scope, receive, send)
        return await Response(body, media_type="application/json")(scope, receive, send)

    def _feedback(self, query: dict[str, str]) -> bytes:
        times = self.feedback.times
        low = bisect_left(times, to_time(query.get("min_created_at")) or EARLIEST)
        high = bisect_right(times, to_time(query.get("max_created_at")) or LATEST)
        return self.feedback.page(low, high, int(query.get("offset", 0)), int(query["limit"]))[0]

    def _runs(self, body: dict[str, str]) -> bytes:
        if body.get("run_type") == "TOOL":  # The traffic has none.
            return b'{"items":[],"next_cursor":null}'
        low = bisect_left(self.runs.times, to_time(body["min_start_time"]))
        high = bisect_left(self.runs.times, to_time(body.get("max_start_time")) or LATEST)
        offset, size = int(body.get("cursor", 0)), int(body["page_size"])
        rows, has_more = self.runs.page(low, high, offset, size)
        cursor = orjson.dumps(str(offset + size) if has_more else None)
        return b'{"items":%b,"next_cursor":%b}' % (rows, cursor)


def _render(row: Row) -> bytes:
    """A copy, as orjson's own result holds on to a buffer of some kilobytes."""
    return bytes(memoryview(orjson.dumps(row)))


def serve(traffic: Traffic, kinds: Collection[str], parent: Connection) -> None:
    pages, listener = Pages(traffic, kinds), create_server(("127.0.0.1", 0))
    parent.send(f"http://127.0.0.1:{listener.getsockname()[1]}")
    config = uvicorn.Config(pages, lifespan="off", log_level="error", interface="asgi3")
    uvicorn.Server(config).run([listener])
