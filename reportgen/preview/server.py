"""Serves the latest build to this machine alone."""

from __future__ import annotations

import json
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from reportgen.errors import OutputError
from reportgen.resources import TEMPLATES

_LONGEST_WAIT = 20.0  # seconds for which a request for news is held open


class Preview(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise OutputError(f"cannot listen on port {port}: {error.strerror}. Leave out --port.") from None
        # Other users of the machine, and web pages, can reach loopback. They cannot guess this.
        self.root = f"/{secrets.token_urlsafe(12)}/"
        self.url = f"http://127.0.0.1:{self.server_port}{self.root}"
        self.page = b""
        self._error = self._advice = ""
        self._version = 0
        self._changed = threading.Condition()

    def show(self, page: bytes | None, error: str, advice: Sequence[str] = ()) -> None:
        """A failed build has no page, and the last good one stays under its error."""
        with self._changed:
            self.page, self._error, self._advice = page or self.page, error, "\n".join(advice)
            self._version += 1
            self._changed.notify_all()

    def state_after(self, seen: str) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: str(self._version) != seen, _LONGEST_WAIT)
            return json.dumps({"version": self._version, "error": self._error, "advice": self._advice}).encode()


class _Handler(BaseHTTPRequestHandler):
    server: Preview

    def do_GET(self) -> None:
        name = self.path.removeprefix(self.server.root) if self.path.startswith(self.server.root) else None
        if name == "":
            self._send((TEMPLATES / "preview" / "index.html").read_bytes(), "text/html")
        elif name == "report":
            self._send(self.server.page, "text/html")
        elif name and name.startswith("state/"):
            self._send(self.server.state_after(name.removeprefix("state/")), "application/json")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, content: bytes, media_type: str) -> None:
        with suppress(ConnectionError):  # a closed tab
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal shows builds, not requests."""
