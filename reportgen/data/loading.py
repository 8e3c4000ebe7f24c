"""Typing the wanted columns of an opened source, with each fault at its line."""

from __future__ import annotations

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from reportgen.data.column_types import ColumnType, Style
from reportgen.data.durations import seconds_in
from reportgen.data.kinds import type_column
from reportgen.data.numbers import matches
from reportgen.data.raw import Annotated, CellError, Cells, Durations, Labelled, Raw, RawTable, Typed, Zoned
from reportgen.errors import Fault, InputError
from reportgen.formula.functions.maths import TRUTH
from reportgen.formula.vectors import read_number
from reportgen.results.reading import IN_UTC, Reading, Stored
from reportgen.table import Column, Table

_MOST_FAULTS = 10


def load(
    raw: RawTable, column_types: Mapping[str, ColumnType], style: Style, optional: bool = False
) -> tuple[Table, Reading]:
    """With `optional`, a column that cannot be typed is left out."""
    spelled = {name for name, expected in column_types.items() if expected.spelled}
    columns = raw.load(list(column_types) or raw.names[:1], spelled)
    count = max((len(column) for column in columns.values() if not isinstance(column, CellError)), default=0)
    held = {name: one for name, one in columns.items() if not isinstance(one, CellError)}
    stored = {name: _stored(one) for name, one in held.items()}
    recoded = {name: one.recoded for name, one in held.items() if isinstance(one, Annotated | Labelled)}
    spellings = {name: one.texts for name, one in held.items() if isinstance(one, Cells)}
    del held  # each raw column is freed once it is typed

    def attempt(name: str) -> Typed | CellError:
        return _type(columns.pop(name), name, column_types[name], style)

    with ThreadPoolExecutor(os.cpu_count() if count > 100_000 else 1) as pool:  # more would only take more memory
        results = dict(zip(column_types, pool.map(attempt, column_types), strict=True))
    results |= _on_one_clock(results, style)
    errors = [(name, error) for name, error in results.items() if isinstance(error, CellError)]
    if errors and not optional:
        raise InputError([_fault(raw, name, error) for name, error in errors[:_MOST_FAULTS]])
    typed = {name: result for name, result in results.items() if isinstance(result, Typed)}
    table = Table({name: one.column for name, one in typed.items()}, np.arange(1, count + 1, dtype=np.int32))
    dates = {name: one.date_format for name, one in typed.items() if one.date_format and name in spellings}
    not_iso = (name for name, form in dates.items() if not form.startswith("%Y-"))
    partly_iso = tuple(name for name in not_iso if matches(spellings[name], "^ *[0-9]{4}-").any())
    return table, replace(_reading(raw, typed), rows=count, stored=stored, recoded=recoded, partly_iso=partly_iso)


def _stored(column: Raw) -> Stored:
    if isinstance(column, Cells):
        return "text"
    if isinstance(column, Annotated | Labelled):
        return "labelled"
    if isinstance(column, Durations):
        return "duration"
    return "zoned" if isinstance(column, Zoned) else column.kind


def _holds_codes(column: Column) -> bool:
    """Whether R would take this text for numbers or logicals."""
    spellings = (level.replace(",", ".") for level in column.levels)
    return column.kind == "text" and all(text in TRUTH or not np.isnan(read_number(text)) for text in spellings)


def _type(column: Raw | CellError, name: str, expected: ColumnType, style: Style) -> Typed | CellError:
    try:
        return column if isinstance(column, CellError) else type_column(column, name, expected, style)
    except CellError as error:
        return error


def _on_one_clock(results: Mapping[str, Typed | CellError], style: Style) -> dict[str, Typed | CellError]:
    """The columns with offsets from UTC: in UTC if the offsets differ, within a column or between two, else as written.

    A column of local midnights holds calendar days, which UTC would move to the evening before.
    """
    zoned = {
        name: (one, one.column)
        for name, one in results.items()
        if isinstance(one, Typed) and isinstance(one.column, Zoned)
    }
    timed = {
        name: column.offsets[~column.missing] for name, (_, column) in zoned.items() if (column.values % 1 > 0).any()
    }
    offsets = np.unique(np.concatenate([[], *timed.values()]))
    utc = np.isfinite(offsets).sum() > 1 if style.utc is None else style.utc
    settled: dict[str, Typed | CellError] = {}
    for name, (one, column) in zoned.items():
        if not utc or (name not in timed and not style.utc):
            settled[name] = replace(one, column=Column("date", column.values, label=column.label))
        elif (bare := np.isnan(column.offsets) & ~column.missing).any():
            problem = (
                "has times with differing offsets from UTC, and this one with none. Add its offset, such as +01:00."
            )
            settled[name] = CellError(problem, int(bare.argmax()))
        else:
            instants = Column("date", column.values - column.offsets, label=column.label)
            settled[name] = replace(one, column=instants, date_format=(one.date_format or "%Y-%m-%d") + IN_UTC)
    return settled


def _fault(raw: RawTable, name: str, error: CellError) -> Fault:
    problem = f'column "{name}" {error}'
    return Fault(problem) if error.row is None else fault_at(raw, error.row, problem)


def fault_at(raw: RawTable, row: int, problem: str) -> Fault:
    file, line, row = raw.place(row) if raw.place else (None, raw.line(row) if raw.line else None, row)
    return Fault(problem if line else f"in row {row + 1}, {problem}", file=file, line=line)


def _reading(raw: RawTable, typed: Mapping[str, Typed]) -> Reading:
    return replace(
        raw.reading,
        decimal=next((one.decimal for one in typed.values() if one.decimal == ","), raw.reading.decimal),
        thousands=next((one.thousands for one in typed.values() if one.thousands), None),
        date_formats={name: form for name, one in typed.items() if (form := one.date_format or one.time_unit)},
        symbols={name: one.symbol for name, one in typed.items() if one.symbol},
        names=tuple(raw.names),
        kinds={name: one.column.kind for name, one in typed.items()},
        gaps=tuple(name for name, one in typed.items() if one.column.missing.any()),
        padded=tuple(name for name, one in typed.items() if one.padded),
        timed=tuple(
            name for name, one in typed.items() if one.column.kind == "date" and (one.column.values % 1 > 0).any()
        ),
        in_utc=tuple(name for name, one in typed.items() if (one.date_format or "").endswith(IN_UTC)),
        unit_seconds={name: seconds_in(one.time_unit) for name, one in typed.items() if one.time_unit},
        codes=tuple(name for name, one in typed.items() if _holds_codes(one.column)),
        dressed=tuple(name for name, one in typed.items() if one.dressed),
    )
