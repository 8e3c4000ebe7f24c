"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data.raw import RawTable, spell
from reportgen.data.readers import layout
from reportgen.data.readers.files import DataFile, damage_reported
from reportgen.data.readers.memory import from_columns
from reportgen.errors import InputError, did_you_mean
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

Grid = Sequence[Sequence[object]]


def read(file: DataFile, source: Source) -> RawTable:
    content = io.BytesIO(file.content())
    with damage_reported("a workbook"), CalamineWorkbook.from_filelike(content) as book:
        name = _stated_sheet(book, source.sheet) if source.sheet else _first_table(book)
        sheet = book.get_sheet_by_name(name, load_merged_cells=file.suffix != ".ods")
        grid, above = sheet.to_python(), sheet.start[0] if sheet.start else 0
        named = sheet.name if len(book.sheet_names) > 1 else None
    head = _spelled(grid[: layout.HEAD_ROWS + (source.header_row or 0)])
    place = layout.choose_header(head, range(above + 1, above + 1 + len(head)), source.header_row)
    first = 0 if place is None else place + 1
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):  # they are not, in OpenDocument
        _fill_merged_cells(grid, sheet, first)
    shape = layout.Shape.of(head[first:])
    units_row = place is not None and layout.is_units_row(head[first:], shape)
    numbers = [number for number in range(first + units_row, len(grid)) if not _is_empty(grid[number])]
    numbers = [number for number in numbers if place is None or grid[number] != grid[place]]  # a header on each page
    # The gaps among the last rows help to tell notes from data.
    start = numbers[-layout.TAIL_ROWS - (source.footer_rows or 0) :][0] if numbers else first
    tail = _spelled(grid[start : numbers[-1] + 1 if numbers else first])

    def is_unique(label: str) -> bool:
        return sum(row.count(label) for row in grid[first:]) < 2

    end = start + layout.choose_footer(tail, shape, is_unique, source.footer_rows)
    body = [number for number in numbers if number < end]
    columns = list(zip(*(grid[number] for number in body), strict=True)) or [()] * len(head[0])
    filled = ["x" if not _is_empty(column) else "" for column in columns]
    places = layout.name_columns(None if place is None else head[place], [filled])
    reading = Reading(
        "workbook",
        named,
        header_row=0 if place is None else above + first,
        units_row=units_row,
        footer_rows=len(numbers) - len(body),
    )
    table = from_columns(places, [columns[place] for place in places.values()], reading)
    return replace(table, line=lambda row: above + body[row] + 1)


def _fill_merged_cells(grid: list[list[Any]], sheet: CalamineSheet, first: int) -> None:
    """A cell that is merged down over several rows of the table holds the value of them all."""
    top, left = sheet.start or (0, 0)
    for (start, column), (end, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and start - top >= first and 0 <= column - left < len(grid[0]):
            for row in grid[start - top + 1 : end - top + 1]:
                row[column - left] = grid[start - top][column - left]


def _is_empty(cells: Sequence[object]) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def _spelled(rows: Grid) -> list[list[str]]:
    return [[spell(cell).strip() for cell in row] for row in rows]


def _stated_sheet(book: CalamineWorkbook, wanted: str) -> str:
    """A sheet by its name, else by its number from 1."""
    names = book.sheet_names
    alike = [name for name in names if name == wanted] or [n for n in names if n.strip().lower() == wanted.lower()]
    if alike:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    hint = did_you_mean(wanted, names) or " Its sheets are " + ", ".join(f'"{name}"' for name in names) + "."
    raise InputError(f'has no sheet "{wanted}".{hint}')


def _first_table(book: CalamineWorkbook) -> str:
    """The first visible sheet that holds a table rather than a cover or notes."""
    shown = (s for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet] or book.sheet_names
    for name in names if len(names) > 1 else ():
        rows = _spelled(book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=layout.HEAD_ROWS))
        shape = layout.Shape.of(rows)
        if shape.valued and len(shape.used) > 1 and sum(map(shape.is_data, rows)) > 2:
            return name
    return names[0]
