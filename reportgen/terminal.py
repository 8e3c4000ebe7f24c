"""What the command prints."""

from __future__ import annotations

import codecs
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from reportgen.outcome import Outcome


def print_any_text() -> None:
    """Windows gives redirected output a code page that lacks most letters. Use UTF-8, unless the user chose."""
    codecs.register_error("plain", _plain_spelling)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="plain")


def _plain_spelling(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return error.object[error.start].replace("−", "-").encode("ascii", "backslashreplace").decode(), error.start + 1


def announce(written: list[Path], quiet: bool, show: bool) -> None:
    for path in [] if quiet else written:
        click.echo(f"Wrote {path}")
    if show and written:
        click.launch(str(min(written, key=lambda path: (path.name != "index.html", path.suffix != ".pdf"))))


def print_outcome(outcome: Outcome, *, quiet: bool, strict: bool) -> int:
    """Gives the exit status. Under `strict`, an alert is a failure."""
    failures = [*outcome.alerts, *outcome.failures] if strict else list(outcome.failures)
    if not quiet:
        for remark in outcome.remarks:
            click.echo(remark, err=True)
        if outcome.advice:
            click.echo("\n- ".join(["\nAdvice on the spec, which the report leaves out:", *outcome.advice]))
        for alert in () if strict else outcome.alerts:
            click.echo(alert, err=True)
    for problem in (*failures, *outcome.errors):
        click.echo(problem, err=True)
    if outcome.errors:
        return 1
    return 3 if failures else 0
