"""Serves the latest build to this machine alone."""

from __future__ import annotations

import hmac
import json
import os
import re
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from typing import Any

import click

from reportgen.errors import OutputError
from reportgen.resources import TEMPLATES

_LONGEST_WAIT = 20.0  # seconds for which a request for news is held open
# The report's own policy, but for the panel's script and its requests for news.
_POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; connect-src 'self'; script-src 'nonce-{}'"
)
_OWN_POLICY = re.compile(r'<meta http-equiv="Content-Security-Policy"[^>]*>', re.IGNORECASE)
_NO_PAGE = '<!DOCTYPE html><title>reportgen preview</title><link rel="icon" href="data:,">'


class Preview(ThreadingHTTPServer):
    def __init__(self, port: int, spec: Path) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise OutputError(f"cannot listen on port {port}: {error.strerror}. Leave out --port.") from None
        # Other users of the machine, and web pages, can reach loopback. They cannot guess this.
        secret = hmac.digest(_user_key(), os.fsencode(f"{self.server_port} {spec.resolve()}"), "sha256")
        self.root = f"/{secret[:12].hex()}/"
        self.url = f"http://127.0.0.1:{self.server_port}{self.root}"
        self._page = _NO_PAGE
        self._state = {"version": "start", "page": "", "error": "", "advice": "", "status": "Building…"}
        self._changed = threading.Condition()

    def show(self, page: bytes | None, error: str, advice: Sequence[str] = (), status: str = "") -> None:
        """A failed build has no page, and the last good one stays with its error."""
        with self._changed:
            if page:
                self._page, self._state["page"] = _OWN_POLICY.sub("", page.decode()), sha256(page).hexdigest()
            self.announce(error=error, advice="\n".join(advice), status=status)

    def announce(self, **news: str) -> None:
        with self._changed:
            self._state.update(news, version=secrets.token_hex(8))
            self._changed.notify_all()

    def page(self, nonce: str) -> str:
        """The report itself, not a frame around it, so that it prints and scrolls like any page."""
        panel = Template((TEMPLATES / "preview" / "panel.html").read_text(encoding="utf-8"))
        with self._changed:
            return self._page + panel.substitute(nonce=nonce, page=self._state["page"])

    def state_after(self, seen: str) -> str:
        with self._changed:
            self._changed.wait_for(lambda: self._state["version"] != seen, _LONGEST_WAIT)
            return json.dumps(self._state)


def _user_key() -> bytes:
    """Kept where only this user can read it, so that a watch that starts again has the same address."""
    path, key = Path(click.get_app_dir("reportgen")) / "preview-key", secrets.token_bytes(32)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        if len(kept := path.read_bytes()) == len(key):
            return kept
        path.write_bytes(key)
    return key


class _Handler(BaseHTTPRequestHandler):
    server: Preview

    def do_GET(self) -> None:
        name = self.path.removeprefix(self.server.root) if self.path.startswith(self.server.root) else None
        nonce = secrets.token_hex(16)
        if name == "":
            self._send(self.server.page(nonce), "text/html", nonce)
        elif name and name.startswith("state/"):
            self._send(self.server.state_after(name.removeprefix("state/")), "application/json", nonce)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, content: str, media_type: str, nonce: str) -> None:
        with suppress(ConnectionError):  # a closed tab
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.send_header("Content-Security-Policy", _POLICY.format(nonce))
            self.send_header("Referrer-Policy", "no-referrer")
            self.end_headers()
            self.wfile.write(content.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal shows builds, not requests."""
