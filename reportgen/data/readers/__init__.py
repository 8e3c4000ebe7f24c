"""Opening a source. A reader gives the names of the columns at once, and their cells when asked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.data.raw import RawTable
from reportgen.data.readers.declarations import as_declared
from reportgen.data.readers.files import DataFile, parts_of
from reportgen.data.readers.formats import choose_member, reader_of
from reportgen.data.readers.memory import read_frame, read_inline
from reportgen.data.readers.sql import database_file, read_query
from reportgen.errors import InputError, blame
from reportgen.spec.job import Job
from reportgen.spec.keys import Source

if TYPE_CHECKING:
    import pandas as pd


def open_source(
    job: Job, key: str, source: Source, frame: pd.DataFrame | None = None
) -> tuple[RawTable, DataFile | None]:
    if frame is not None:
        return read_frame(frame), None
    if source.path is not None:
        with blame(key):
            file = DataFile(job.folder, source.path)
        with faults_of(key, source):
            return as_declared(open_file(file, source), job.spec.variables), file
    if source.sql is not None:
        with blame(key, "sql"):
            return read_query(source.sql, job), None
    if not source.columns:
        raise InputError("needs a `path`, inline `columns` or an `sql` query.", (key,))
    return read_inline(source.columns), None


def open_file(file: DataFile, source: Source) -> RawTable:
    module = reader_of(file, source.format)
    if source.sheet is not None and module not in ("workbook", "archive", "rds"):
        raise InputError("holds one table, so it has no sheets. Remove `sheet`.")
    if module == "archive":
        member, sheet = choose_member(file, source.sheet)
        inner = open_file(file.inside(member), source.model_copy(update={"sheet": sheet}))
        place = "/".join(filter(None, (member, inner.reading.sheet)))
        return replace(inner, reading=replace(inner.reading, sheet=place, member=member))
    # Each module has `read(file, source)`, and is imported only for a file of its formats.
    table: RawTable = import_module(f"{__name__}.{module}").read(file, source)
    if not table.names:
        raise InputError("has no columns.")
    return table


@contextmanager
def faults_of(key: str, source: Source | None) -> Iterator[None]:
    """Attribute the faults raised inside to the source's file, or to its key where there is no file."""
    try:
        with blame(*([] if source else [key])):
            yield
    except InputError as error:
        file = Path(source.path).name if source and source.path else None
        raise InputError(f if f.key or f.file else replace(f, file=file) for f in error.faults) from None


def input_paths(job: Job) -> tuple[Path, ...]:
    """The files that a job reads its rows from."""
    paths = []
    for source in filter(None, (job.spec.data, job.spec.predict)):
        paths.append(job.folder / source.path if source.path else source.sql and database_file(source.sql))
    return tuple(file for path in paths if isinstance(path, Path) for file in (path, *parts_of(path)))
