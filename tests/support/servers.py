"""An HTTP server on loopback, for the length of a `with` block."""

import json
import socket
import struct
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RESET = object()
"""In place of an answer: drop the connection."""


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"

    def answer(self, method, path, headers, body):
        return Answer("nothing here", 404)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients do hang up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        answer = self.server.answer(self.command, self.path, self.headers, body)
        if answer is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        is_json = isinstance(answer.body, dict | list)
        payload = json.dumps(answer.body) if is_json else answer.body
        payload = payload.encode() if isinstance(payload, str) else payload
        headers = {
            "content-type": "application/json" if is_json else "text/html",
            "content-length": len(payload),
        }
        self.send_response(answer.status)
        for name, value in (headers | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else payload)

    do_GET = do_HEAD = do_POST = respond  # noqa: N815

    def log_message(self, *_):
        pass


def dead_address():
    """A loopback address at which nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"
