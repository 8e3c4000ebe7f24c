"""`reportgen init`: a first spec for a data file."""

from __future__ import annotations

import os
from pathlib import Path

from reportgen.data.readers.exports import matches, root_of
from reportgen.errors import InputError
from reportgen.output import write_files
from reportgen.starter.draft import Draft, draft
from reportgen.starter.reading import peek
from reportgen.starter.text import spec_text


def write_starter(data: Path, response: str | None, out: Path | None, purpose: str | None = None) -> tuple[Path, Draft]:
    """Returns the spec's path and the choices behind it. For a folder or a pattern, those come from the last export."""
    feed = matches(data)
    if feed == []:
        raise InputError(f'there is no data file in "{data}".')
    name = root_of(data).resolve().name if feed else Path(data.name.removesuffix(".gz")).stem
    out = out or Path(f"{name}.yaml")
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Name another file with --out, or remove it.")
    plan = draft(peek(feed[-1] if feed else data, response), response)
    try:
        path = Path(os.path.relpath(data, out.parent))
    except ValueError:  # another drive on Windows
        path = data.absolute()
    write_files(out.parent, {out.name: spec_text(plan, path.as_posix(), purpose).encode()})
    return out, plan
