"""Opening a source. A reader gives the names of the columns at once, and their cells when asked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.data.raw import RawTable
from reportgen.data.readers.files import DataFile
from reportgen.data.readers.memory import read_frame, read_inline
from reportgen.data.readers.sql import database_file, read_query
from reportgen.errors import InputError, blame, did_you_mean
from reportgen.spec.job import Job
from reportgen.spec.keys import Source

if TYPE_CHECKING:
    import pandas as pd

# Each module has `read(file, source)`, and is imported only for a file of its formats.
READERS = {
    "text": ("csv", "tsv", "txt", "tab", "psv", "dat", "text"),
    "workbook": ("xlsx", "xlsm", "xlsb", "xls", "ods"),
    "parquet": ("parquet", "pq"),
    "json": ("json", "jsonl", "ndjson"),
    "stata": ("dta", "stata"),
    "spss": ("sav", "zsav", "spss"),
    "rds": ("rds",),
}
_MODULES = {name: module for module, names in READERS.items() for name in names}
_SIGNATURES = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}


def open_source(
    job: Job, key: str, source: Source, frame: pd.DataFrame | None = None
) -> tuple[RawTable, DataFile | None]:
    if frame is not None:
        return read_frame(frame), None
    if source.path is not None:
        with blame(key):
            file = DataFile(job.folder, source.path)
        with faults_of(key, source):
            return open_file(file, source), file
    if source.sql is not None:
        with blame(key, "sql"):
            return read_query(source.sql, job), None
    if not source.columns:
        raise InputError("needs a `path`, inline `columns` or an `sql` query.", (key,))
    return read_inline(source.columns), None


def open_file(file: DataFile, source: Source) -> RawTable:
    stated = source.format and source.format.lower().lstrip(".")
    if stated and stated not in _MODULES:
        hint = did_you_mean(stated, _MODULES) or f" The formats are {', '.join(_MODULES)}."
        raise InputError(f"cannot be read as `format: {source.format}`.{hint}")
    module = _MODULES.get(stated or file.suffix[1:], "text")
    if module in ("text", "workbook") and not stated and not file.packer:
        # Workbooks get renamed to .csv, and web applications call their text exports .xls.
        module = _SIGNATURES.get(file.start()[:4], "text")
    if source.sheet is not None and module != "workbook":
        raise InputError("is not a workbook, so it has no sheets. Remove `sheet`.")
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
    return tuple(path for path in paths if isinstance(path, Path))
