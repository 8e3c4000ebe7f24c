"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data import spelling
from reportgen.data.column_types import stated_decimal
from reportgen.data.raw import RawTable, spell
from reportgen.data.readers import layout
from reportgen.data.readers.files import DataFile, choose_table, damage_reported
from reportgen.data.readers.heading import find_heading
from reportgen.data.readers.memory import from_columns
from reportgen.data.readers.sheets import Place, Survey, survey
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

Grid = Sequence[Sequence[object]]

_DURATION = re.compile(r"(-?)PT([0-9]{1,9})H([0-9]{2})M([0-9]{2}(?:\.[0-9]+)?)S")


def read(file: DataFile, source: Source) -> RawTable:
    content = file.content()
    with damage_reported("a workbook"):
        sheets = survey(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            name = choose_table(book.sheet_names, source.sheet, "sheet") if source.sheet else _first_table(book, sheets)
            sheets.check_reach(name)
            sheet = book.get_sheet_by_name(name, load_merged_cells=file.suffix != ".ods")
            grid, (above, left) = sheet.to_python(), sheet.start or (0, 0)
            named = sheet.name if len(book.sheet_names) > 1 else None
        _show_percentages(grid, sheet, sheets.percent_cells(name), source)
    head = _spelled(grid[: layout.HEAD_ROWS + (source.header_row or 0)])
    heading = find_heading(head, range(above + 1, above + 1 + len(head)), source)
    place = heading.line - above - 1 if heading.line else None
    first = heading.first_line - above - 1
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):  # they are not, in OpenDocument
        _fill_merged_cells(grid, sheet, first)
    numbers = [number for number in range(first, len(grid)) if not _is_empty(grid[number])]
    numbers = [number for number in numbers if place is None or grid[number] != grid[place]]  # a header on each page
    # The gaps among the last rows help to tell notes from data.
    start = numbers[-layout.TAIL_ROWS - (source.footer_rows or 0) :][0] if numbers else first
    tail = _spelled(grid[start : numbers[-1] + 1 if numbers else first])

    def is_unique(label: str) -> bool:
        return sum(row.count(label) for row in grid[first:]) < 2

    end = start + layout.choose_footer(tail, heading.shape, is_unique, source.footer_rows)
    body = [number for number in numbers if number < end]
    columns = list(zip(*(grid[number] for number in body), strict=True)) or [()] * len(head[0])
    places = layout.name_columns(heading.names, [["" if _is_empty(column) else "x" for column in columns]])
    reading = Reading(
        "workbook",
        named,
        header_row=heading.line,
        units_row=heading.units_row,
        label_rows=len(heading.below),
        footer_rows=len(numbers) - len(body),
        first_line=above + first + 1,
        last_line=above + max(body, default=first) + 1,
        skipped_lines=tuple(above + n + 1 for n in range(first, end) if place is not None and grid[n] == grid[place]),
        places={name: left + column for name, column in places.items()},
        plain_header=layout.spells(heading.header, places),
    )
    table = from_columns(places, [_past_midnight(columns[place]) for place in places.values()], reading)
    return heading.applied(replace(table, line=lambda row: above + body[row] + 1), source)


def _show_percentages(grid: list[list[Any]], sheet: CalamineSheet, places: Iterable[Place], source: Source) -> None:
    """A cell that holds 0.12 and shows 12% becomes the text 12%, as in the same sheet saved as CSV."""
    texts = ([cell for cell in cells if isinstance(cell, str)] for cells in zip(*grid[:100], strict=True))
    decimal = stated_decimal(source) or spelling.decimal_shown(texts) or "."
    top, left = sheet.start or (0, 0)
    for row, column in places:
        if 0 <= row - top < len(grid) and 0 <= column - left < len(grid[0]):
            cells = grid[row - top]
            if type(cells[column - left]) in (int, float):
                digits = format(Decimal(repr(cells[column - left])).scaleb(2), "f")
                cells[column - left] = digits.replace(".", decimal) + "%"


def _past_midnight(cells: Sequence[object]) -> Sequence[object]:
    """A time of 24 hours or more comes as a date in early 1900, where Excel's days begin, or as OpenDocument's text."""
    is_timed = bool({time, timedelta} & set(map(type, cells)))
    if is_timed or any(isinstance(cell, str) and _DURATION.fullmatch(cell) for cell in cells[:100]):
        return list(map(_as_duration, cells))
    return cells


def _as_duration(cell: object) -> object:
    if isinstance(cell, date) and cell < type(cell)(1900, 3, 1):
        return cell - type(cell)(1899, 12, 31)
    if isinstance(cell, str) and (parts := _DURATION.fullmatch(cell)):
        length = timedelta(hours=int(parts[2]), minutes=int(parts[3]), seconds=float(parts[4]))
        return -length if parts[1] else length
    return cell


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


def _first_table(book: CalamineWorkbook, sheets: Survey) -> str:
    """The first visible sheet that holds a table rather than a cover or notes."""
    shown = (s for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet] or book.sheet_names
    for name in names if len(names) > 1 else ():
        sheets.check_reach(name)
        rows = _spelled(book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=layout.HEAD_ROWS))
        shape = layout.Shape.of(rows)
        if shape.valued and len(shape.used) > 1 and sum(map(shape.is_data, rows)) > 2:
            return name
    return names[0]
