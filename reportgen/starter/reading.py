"""Reading a file that no spec describes yet."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from reportgen.data.column_types import ColumnType, Style
from reportgen.data.loading import load
from reportgen.data.readers import faults_of, open_file
from reportgen.data.readers.files import DataFile
from reportgen.errors import blame
from reportgen.formula import find_column
from reportgen.spec.keys import Source
from reportgen.starter.columns import is_whole
from reportgen.table import Column, Table

_PADDED = re.compile(r"0\d{2,}")


@dataclass(frozen=True, eq=False)
class Glimpse(Table):
    """The columns of a file that can be typed with no options set."""

    unreadable: list[str]
    padded: list[str]  # numbers written with leading zeros


def peek(path: Path, response: str | None = None) -> Glimpse:
    """A response that cannot be read is refused at the cell that is at fault."""
    source = Source.model_construct(path=str(path))
    with faults_of("data", source):
        raw = open_file(DataFile(Path(), str(path)), source)
        style = Style.of(source, "data", raw.decimal, raw.reading.separator)
        table, _ = load(raw, dict.fromkeys(raw.names, ColumnType()), style, optional=True)
        with blame("--response"):
            response = find_column(response, raw.names) if response else None
        if response and (response not in table or _is_spoiled(table[response])):
            load(raw, {response: ColumnType("number" if response in table else "any")}, style)
        padded = []
        if long := [name for name, one in table.columns.items() if is_whole(one) and (one.values >= 100).any()]:
            spelled, _ = load(raw, dict.fromkeys(long, ColumnType("text")), style, optional=True)
            padded = [name for name, one in spelled.columns.items() if any(map(_PADDED.fullmatch, one.levels))]
    spoiled = [name for name, column in table.columns.items() if _is_spoiled(column) and len(column.levels) > 10]
    unreadable = [name for name in raw.names if name not in table or name in spoiled]
    return Glimpse(table.columns, table.rows, unreadable, padded)


def _is_spoiled(column: Column) -> bool:
    """Numbers that a few stray cells have turned into text."""
    numbers = sum(bool(re.fullmatch(r"[-+]?[\d.,]*\d", level)) for level in column.levels)
    return column.kind == "text" and len(column.levels) > numbers > max(2, len(column.levels) / 2)
