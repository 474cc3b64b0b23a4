"""What stands between a client and the routes: the log, latency, admission and faults."""

import asyncio
import re
import socket
import struct
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from goldgate.sandbox.admission import Admission
from goldgate.sandbox.bodies import parse_body
from goldgate.sandbox.faults import (
    Before,
    Fault,
    Faults,
    LostReply,
    Reply,
    Request,
    Reset,
    Stall,
    Truncate,
)
from goldgate.sandbox.routes.call import JsonResponse
from goldgate.sandbox.workspace import Workspace

MODEL_PREFIX = "/scripted-model"
"""Paths under it are not LangSmith's, so they are neither rewritten nor asked for its key."""


def normalise(path: str) -> str:
    """The SDK's two clients spell one route as `/x`, `/v1/x` or `/api/v1/x`."""
    if path.startswith(MODEL_PREFIX):
        return path
    bare = re.sub(r"^(/api)?(/v1)?(?=/)", "", path).rstrip("/")
    return f"/api{bare}" if bare.startswith("/v2/") else f"/api/v1{bare}"


@dataclass
class Gateway:
    app: ASGIApp
    workspace: Workspace
    faults: Faults
    log: list[Request]
    admission: Admission = field(default_factory=Admission)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http = HttpRequest(scope, receive)
        try:
            content = await http.body()
        except ClientDisconnect:
            return None
        query = parse_qs(scope["query_string"].decode("latin-1"), keep_blank_values=True)
        body = parse_body(content, http.headers)
        request = Request(http.method, normalise(scope["path"]), query, body)
        self.log.append(request)

        faults = self.faults.draw(request)
        try:
            await self._delay(request, faults)
        except asyncio.CancelledError:  # The sandbox is stopping.
            return _hang_up(send)
        if Reset() in faults:
            return _reset(send)
        scope = {**scope, "path": request.path, "sandbox.request": request}
        start, reply = await _collect(self._responder(request, http, faults), scope, content)
        request.status = start["status"]
        request.reply = reply if self.workspace.switches.log_replies else None
        if LostReply() in faults:
            return _reset(send)
        await send(start)
        if Truncate() in faults:
            _transport(send).write(reply[: len(reply) // 2])
            return _hang_up(send)
        return await send({"type": "http.response.body", "body": reply})

    async def _delay(self, request: Request, faults: list[Fault]) -> None:
        seconds = self.workspace.switches.latency_ms / 1000
        for fault in faults:
            if isinstance(fault, Stall):
                seconds += fault.seconds
            elif isinstance(fault, Before):
                # In a thread, so that the callback may itself call the sandbox.
                await asyncio.to_thread(fault.callback, request)
        if seconds:
            await asyncio.sleep(seconds)

    def _responder(self, request: Request, http: HttpRequest, faults: list[Fault]) -> ASGIApp:
        reply = next((fault for fault in faults if isinstance(fault, Reply)), None)
        if reply is None and not request.path.startswith(MODEL_PREFIX):
            reply = self.admission.refusal(request, http.headers, self.workspace.switches)
        if reply is None:
            return self.app
        kind: type[Response] = HTMLResponse if isinstance(reply.body, str) else JsonResponse
        return kind(reply.body, reply.status, reply.headers)


async def _collect(app: ASGIApp, scope: Scope, content: bytes) -> tuple[Message, bytes]:
    """An app's whole reply, held back so that a fault can still spoil it."""
    incoming: asyncio.Queue[Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": content})
    sent: list[Message] = []

    async def keep(message: Message) -> None:
        sent.append(message)

    await app(scope, incoming.get, keep)
    return sent[0], b"".join(message.get("body", b"") for message in sent[1:])


# ASGI has no way to break a connection, so these reach for uvicorn's request behind `send`.
def _transport(send: Any) -> Any:
    return send.__self__.transport


def _hang_up(send: Any) -> None:
    send.__self__.disconnected = True
    _transport(send).close()


def _reset(send: Send) -> None:
    no_linger = struct.pack("ii", 1, 0)
    if not _transport(send).is_closing():
        connection = _transport(send).get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
    _hang_up(send)
