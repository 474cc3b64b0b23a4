"""A webhook on loopback that keeps what it is sent."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class Webhook(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"json://127.0.0.1:{self.server_port}/secret-token"
        self.messages = []
        self.refusals = 0
        """How many more requests to answer with a 500."""

    @property
    def titles(self):
        return [message["title"] for message in self.messages]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if is_refused := self.server.refusals > 0:
            self.server.refusals -= 1
        else:
            self.server.messages.append(message)
        self.send_response(500 if is_refused else 200)
        self.end_headers()
        self.wfile.write(b"ok")  # Slack's reply, which its clients look for.

    def log_message(self, *_):
        pass


@contextmanager
def serve_webhook():
    with Webhook() as webhook:
        Thread(target=webhook.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield webhook
        finally:
            webhook.shutdown()
