"""Several exports as one table. Their cells are put end to end before any is typed, so all are typed alike."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import Bools, Floats
from reportgen.data import levels, spelling
from reportgen.data.column_types import ColumnType, Style, declared_type
from reportgen.data.kinds import respell, type_column
from reportgen.data.numbers import matches
from reportgen.data.raw import LONG_NUMBER, CellError, Cells, Raw, RawTable, from_strings
from reportgen.errors import InputError, blame, did_you_mean
from reportgen.formula import find_column
from reportgen.results.reading import Export, Reading
from reportgen.spec.keys import Source, VariableSpec
from reportgen.table import Column

_FIRST_COLUMNS = 4  # which tell most rows apart, so that the others need not be read
_FEW_CELLS = 5_000_000  # up to which all columns are read in one pass
_EQUAL_BY_NATURE = 0.01  # the share of equal rows within files at which equal rows across them prove no overlap
_LONG_CODE = "^ *[0-9]{16,} *$"  # which, as a number, could equal the next one
_SWAPPED_MARKS = str.maketrans(",.", ".,")


class Feed:
    def __init__(
        self, tables: Mapping[str, RawTable], source: Source, key: str, variables: Mapping[str, VariableSpec]
    ) -> None:
        self.files, self.tables, self.key = list(tables), list(tables.values()), key
        self.names = list(dict.fromkeys(name for table in self.tables for name in table.names))
        with blame(key, "partial"):
            self.partial = {find_column(name, self.names) for name in source.partial}
        self.marks = {table.decimal for table in self.tables} - {None}
        self.decimal = max(filter(None, self.marks), default=None)  # a point, if any file has one
        self.variables, self.style = variables, Style.of(source, key, self.decimal, self.tables[0].reading.separator)
        self.sizes = [0] * len(self.tables)  # known once a column has been read
        with blame(key, "repeats"):
            self.repeated = self._repeated(source.repeats)

    def table(self, digests: Sequence[str]) -> RawTable:
        files = []
        repeats = np.split(self.repeated, np.cumsum(self.sizes)[:-1])
        for name, digest, table, own in zip(self.files, digests, self.tables, repeats, strict=True):
            lacks = tuple(column for column in self.names if column not in table.names)
            files.append(Export(name, digest, len(own), int(own.sum()), lacks, table.reading, np.flatnonzero(own)))
        readings = [table.reading for table in self.tables]
        shared: dict[str, Any] = {
            field: values.pop()
            for field in ("sheet", "encoding", "separator", "header_row", "units_row", "label_rows")
            if len(values := {getattr(reading, field) for reading in readings}) == 1
        }
        reading = Reading(
            readings[0].format,
            decimal="," if self.marks == {","} else None,
            comment_lines=sum(one.comment_lines for one in readings),
            footer_rows=sum(one.footer_rows for one in readings),
            index=readings[0].index,
            renamed={old: new for one in readings for old, new in one.renamed.items()},
            files=tuple(files),
            **shared,
        )
        return RawTable(self.names, self.load, reading, None, self.decimal, self.place)

    def place(self, row: int) -> tuple[str, int | None, int]:
        """A row's file, its line if the file has lines, and its place among that file's rows."""
        row = int(np.flatnonzero(~self.repeated)[row])
        number = int(np.searchsorted(np.cumsum(self.sizes), row, side="right"))
        row, line = row - sum(self.sizes[:number]), self.tables[number].line
        return self.files[number], line(row) if line else None, row

    def load(self, names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
        absent = {name: error for name in names if name not in self.partial and (error := self._absence(name))}
        columns = self._columns([name for name in names if name not in absent], spelled)
        if self.repeated.any():
            columns = {name: column.take(~self.repeated) for name, column in columns.items()}
        return {**columns, **absent}

    def _absence(self, name: str) -> CellError | None:
        """Left alone, a column that changed its name would quietly cost the newest rows."""
        lacking = {file: table for file, table in zip(self.files, self.tables, strict=True) if name not in table.names}
        if not lacking:
            return None
        having = next(table for table in self.tables if name in table.names)
        hint = did_you_mean(name, set(next(iter(lacking.values())).names) - set(having.names))
        return CellError(
            f"is not in {levels.listed(list(lacking))}.{hint} If its name changed, add `rename: {{OLD: NEW}}` under "
            f"`{self.key}`. To take it as missing there, add `partial: [{name}]`. To leave a file out, give a pattern."
        )

    def _columns(self, names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw]:
        """Every row of these columns. What one file could not read as numbers, none does."""
        parts = [self._read(number, names, spelled) for number in range(len(self.tables))]
        worded = {name for part in parts for name, one in part.items() if isinstance(one, Cells) and len(one)}
        if self.marks == {","}:  # 1.234 means thousands, also in a file that does not show it
            unshown = (table for table in self.tables if not table.decimal and table.reading.separator == "\t")
            worded.update(name for table in unshown for name in table.names)
        for number, part in enumerate(parts):
            if again := [name for name, one in part.items() if name in worded and not isinstance(one, Cells)]:
                part |= self._read(number, again, again)
        return {name: self._end_to_end([part.pop(name, None) for part in parts]) for name in names}

    def _read(self, number: int, names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw]:
        table, file = self.tables[number], self.files[number]
        try:
            loaded = table.load([name for name in names if name in table.names] or table.names[:1], spelled)
        except InputError as error:
            raise InputError(replace(fault, file=file) for fault in error.faults) from None
        columns = {}
        for name, column in loaded.items():
            if isinstance(column, CellError):
                raise InputError(f'column "{name}" {column}', file=file)
            columns[name], self.sizes[number] = column, len(column)
        return columns

    def _end_to_end(self, parts: Sequence[Raw | None]) -> Raw:
        held = [part for part in parts if part is not None and len(part)]
        typed = [part for part in held if isinstance(part, Column)]
        if len(typed) == len(held) and len({(type(part), part.kind, part.levels) for part in typed}) == 1:
            gap = np.array(-1, np.int32) if typed[0].coded else np.array(np.nan)
            arrays = {
                field: np.concatenate(
                    [
                        getattr(part, field) if part else np.full(size, gap if field == "values" else np.nan)
                        for part, size in zip(parts, self.sizes, strict=True)
                    ]
                )
                for field, value in vars(typed[0]).items()
                if isinstance(value, np.ndarray)
            }
            return replace(typed[0], **arrays)  # type: ignore[arg-type]
        chunks = []
        for part, size, table in zip(parts, self.sizes, self.tables, strict=True):
            cells = respell(part, ColumnType()) if isinstance(part, Column) else part
            codes, texts = (cells.codes, cells.texts) if cells else (np.full(size, -1, np.int32), from_strings([]))
            # Numbers take one decimal mark: a point, unless every file that shows one has a comma.
            stored = isinstance(part, Column) and part.kind == "number"
            if stored if self.marks == {","} else table.decimal == "," and not stored:
                texts = from_strings(
                    text.translate(_SWAPPED_MARKS) if spelling.is_number(text) else text for text in texts.to_pylist()
                )
            chunks.append(pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32(), mask=codes < 0), texts))
        whole = pa.chunked_array(chunks).combine_chunks()
        return Cells(whole.indices.fill_null(-1).to_numpy(), whole.dictionary, held[0].label if held else None)

    def _repeated(self, rule: str | Sequence[str] | None) -> Bools:
        """The rows that another file has too. Equal rows within one file are all kept."""
        index = self.tables[0].reading.index
        common = [name for name in self.names if name not in index and all(name in t.names for t in self.tables)]
        keys = [find_column(name, common) for name in rule] if isinstance(rule, list) else []
        names = keys or common
        small = sum(table.reading.last_line or 0 for table in self.tables) * len(names) < _FEW_CELLS
        count = len(names) if small else _FIRST_COLUMNS
        first = self._columns(names[:count], ())
        repeated = np.zeros(sum(self.sizes), np.bool_)
        if rule == "keep" or not names or len(self.tables) == 1:
            return repeated
        rows = pd.DataFrame({name: self._comparable(name, column) for name, column in first.items()}, copy=False)
        rows = rows[rows.duplicated(keep=False)]
        if rows.empty:
            return repeated
        for name, column in (self._columns(names[count:], ()) if names[count:] else {}).items():
            rows[name] = self._comparable(name, column)[rows.index]
        rows = rows.dropna() if keys else rows
        file = np.searchsorted(np.cumsum(self.sizes), rows.index, side="right")
        alike = pd.DataFrame({"row": rows.groupby(names, dropna=False, sort=False).ngroup(), "file": file})
        if keys:  # the newest file has the last word
            repeated[rows.index] = alike["file"] < alike.groupby("row")["file"].transform("max")
            return repeated
        alike["copy"] = alike.groupby(["row", "file"]).cumcount()
        repeated[rows.index] = alike.duplicated(["row", "copy"])
        if rule is None and repeated.any() and (alike["copy"] > 0).sum() > _EQUAL_BY_NATURE * len(repeated):
            raise InputError(
                f"{repeated.sum():,} rows equal a row of an earlier file, but rows are also equal within files, so "
                "that may be chance. Set `repeats: drop` if the files overlap, or `repeats: keep` if they do not."
            )
        return repeated

    def _comparable(self, name: str, column: Raw) -> Floats:
        """A number for each row, and NaN for a gap. Two spellings of one date or amount are equal."""
        if isinstance(column, Column) and column.kind == "number" and (column.values >= LONG_NUMBER).any():
            column = self._columns([name], [name])[name]
        if isinstance(column, Cells):
            codes = matches(column.texts, _LONG_CODE).any()
            expected = declared_type(name, self.variables, ColumnType("text" if codes else "any"))
            try:
                column = type_column(column, name, expected, self.style).column
            except CellError:
                column = type_column(column, name, ColumnType("text"), self.style).column
        return column.with_nan
