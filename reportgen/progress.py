"""Word of what is going on, once a command has run for two seconds."""

from __future__ import annotations

import sys
import threading
import time
from typing import ClassVar, Self

_PATIENCE = 2.0


class Progress:
    """Shows the current stage: on one changing line in a terminal, and as plain lines in a log."""

    current: ClassVar[Progress | None] = None

    def __init__(self, quiet: bool, first_stage: str = "Reading the data") -> None:
        self.stage = first_stage
        self._done = threading.Event()
        self._thread = None if quiet else threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Self:
        Progress.current = self
        if self._thread:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        Progress.current = None
        self._done.set()
        if self._thread:
            self._thread.join()

    def _show(self) -> None:
        start, shown, terminal = time.monotonic(), "", sys.stderr.isatty()
        while not self._done.wait(0.25 if shown else _PATIENCE):
            if terminal:
                shown = f"{self.stage}... {time.monotonic() - start:.0f} s".ljust(len(shown))
                print(f"\r{shown}", end="", file=sys.stderr, flush=True)
            elif shown != self.stage:
                shown = self.stage
                print(f"{shown}...", file=sys.stderr, flush=True)
        if terminal and shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def stage(name: str) -> None:
    """Name the step that has just begun."""
    if Progress.current:
        Progress.current.stage = name
