"""`reportgen init`: a first spec for a data file."""

from __future__ import annotations

import os
from pathlib import Path

from reportgen.errors import InputError
from reportgen.output import write_files
from reportgen.starter.draft import Draft, draft
from reportgen.starter.reading import peek
from reportgen.starter.text import spec_text


def write_starter(data: Path, response: str | None, out: Path | None, purpose: str | None = None) -> tuple[Path, Draft]:
    """Returns the spec's path and the choices behind it."""
    out = out or Path(f"{Path(data.name.removesuffix('.gz')).stem}.yaml")
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Name another file with --out, or remove it.")
    plan = draft(peek(data, response), response)
    try:
        path = Path(os.path.relpath(data, out.parent))
    except ValueError:  # another drive on Windows
        path = data.absolute()
    write_files(out.parent, {out.name: spec_text(plan, path.as_posix(), purpose).encode()})
    return out, plan
