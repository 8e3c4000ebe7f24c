"""Opening a source. A reader gives the names of the columns at once, and their cells when asked."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.data.raw import CellError, Raw, RawTable
from reportgen.data.readers.declarations import as_declared
from reportgen.data.readers.exports import exports, matches, root_of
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
    """With the file, if there is just one."""
    if frame is not None:
        table = read_frame(frame)
    elif source.path is not None:
        with blame(*key.split(".")):
            if (paths := exports(job.folder, source.path, _named_files(job))) is not None:
                return as_declared(_open_feed(job, key, source, paths), job.spec.variables), None
            file = DataFile(job.folder, source.paths[0])
        with faults_of(key, source):
            return as_declared(_renamed(open_file(file, source), source.rename), job.spec.variables), file
    elif source.sql is not None:
        with blame(key, "sql"):
            table = read_query(source.sql, job)
    elif source.columns:
        table = read_inline(source.columns)
    else:
        raise InputError("needs a `path`, inline `columns` or an `sql` query.", (key,))
    with blame(key, "rename"):
        return _renamed(table, source.rename), None


def _open_feed(job: Job, key: str, source: Source, paths: Sequence[Path]) -> RawTable:
    from reportgen.data.readers.feed import Feed  # it imports pandas

    tables: dict[str, RawTable] = {}
    files: list[DataFile] = []
    for path in paths:
        name = shown_name(job, path)
        name = f"{name} ({len(files) + 1})" if name in tables else name
        files.append(DataFile(job.folder, str(path.relative_to(job.folder) if job.folder in path.parents else path)))
        try:
            tables[name] = _renamed(open_file(files[-1], source), source.rename)
        except InputError as error:
            raise InputError(replace(fault, file=name) for fault in error.faults) from None
    return Feed(tables, source, key, job.spec.variables).table([file.sha256() for file in files])


def shown_name(job: Job, path: Path) -> str:
    """A report holds no path from outside the spec's folder."""
    inside = job.folder in path.parents and ".." not in path.relative_to(job.folder).parts
    return path.relative_to(job.folder).as_posix() if inside else path.name


def _renamed(table: RawTable, rename: Mapping[str, str]) -> RawTable:
    """An old name that is absent is no fault, since the exports that had it may have gone."""
    found = {old: new for old, new in rename.items() if old in table.names and old != new}
    if not found:
        return table
    names = [found.get(name, name) for name in table.names]
    if twice := [name for name in found.values() if names.count(name) > 1]:
        raise InputError(f'would have two columns "{twice[0]}" after `rename`. Give one of them another name.')
    own = dict(zip(names, table.names, strict=True))

    def load(wanted: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
        loaded = table.load([own[name] for name in wanted], [own[name] for name in spelled if name in own])
        return {name: loaded[own[name]] for name in wanted}

    places = {found.get(name, name): place for name, place in table.reading.places.items()}
    return replace(table, names=names, load=load, reading=replace(table.reading, renamed=found, places=places))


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
        file = Path(source.path).name if source and isinstance(source.path, str) else None
        place: dict[str, Any] = {"file": file} if file else {"key": (key,)}
        raise InputError(f if f.key or f.file else replace(f, **place) for f in error.faults) from None


def _sources(job: Job) -> list[Source]:
    data = job.spec.data
    return [data, *(join.source for join in data.join), *filter(None, [job.spec.predict])]


def _named_files(job: Job) -> set[Path]:
    """The lookup tables and the rows to predict, which may lie among the exports."""
    return {Path(realpath(job.folder / path)) for source in _sources(job)[1:] for path in source.paths}


def input_paths(job: Job) -> tuple[Path, ...]:
    """The files that a job reads its rows from, and the folders in which a new export would appear."""
    paths = [*job.usual_data, *(job.folder / path for source in _sources(job) for path in source.paths)]
    paths += filter(None, (database_file(source.sql) for source in _sources(job) if source.sql and not source.path))
    found: list[Path] = []
    for path in paths:
        files = matches(path)
        found += [path, *parts_of(path)] if files is None else [root_of(path), *files, *(one.parent for one in files)]
    return tuple(dict.fromkeys(found))
