"""The sandbox as a server on a loopback port, in a thread of the calling process."""

import asyncio
import os
import socket
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Self

import uvicorn

from goldgate.errors import GoldgateError
from goldgate.sandbox.faults import Faults, Request
from goldgate.sandbox.gateway import Gateway
from goldgate.sandbox.routes import build_app
from goldgate.sandbox.scenario import Scenario
from goldgate.sandbox.switches import Switches
from goldgate.sandbox.workspace import Workspace

HOST = "127.0.0.1"


class Sandbox:
    """Serves a scenario inside a `with` block. Port 0 picks a free one."""

    url: str

    def __init__(self, scenario: Scenario, switches: Switches | None = None, port: int = 0) -> None:
        self.workspace = Workspace(scenario, switches or Switches())
        self.faults = Faults()
        self.requests: list[Request] = []
        self._port = port

    @property
    def switches(self) -> Switches:
        return self.workspace.switches

    def __enter__(self) -> Self:
        try:
            listener = socket.create_server((HOST, self._port))
        except (OSError, OverflowError) as error:
            cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else "out of range"
            raise GoldgateError(
                f"The sandbox cannot listen on port {self._port} ({cause}). Choose another port."
            ) from None
        self.url = f"http://{HOST}:{listener.getsockname()[1]}"
        gateway = Gateway(build_app(self.workspace), self.workspace, self.faults, self.requests)
        self._server = _Server(gateway)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop.set_result(None)
        self._thread.join()


class _Server(uvicorn.Server):
    """Stops at once. Uvicorn's own loop polls, then waits for requests that may be stalled."""

    def __init__(self, app: Gateway) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=3600,
        )
        super().__init__(config)
        self.stop: Future[None] = Future()

    async def main_loop(self) -> None:
        await asyncio.wrap_future(self.stop)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        for listener in sockets or ():
            with suppress(OSError):
                listener.close()
        await asyncio.sleep(0)
