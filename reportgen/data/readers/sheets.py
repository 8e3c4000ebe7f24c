"""What calamine does not tell about a sheet: which cells show a percentage, and how far its cells reach.

calamine holds a sheet as a full rectangle, so the reach is measured before it is asked for one.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO
from xml.etree import ElementTree

from reportgen.data.readers.files import refuse_oversize
from reportgen.errors import InputError

Place = tuple[int, int]  # a row and a column, from 0
Cell = tuple[int, int, bool]  # the place of a cell with a value, and whether it shows a percentage

SPARSE_CELLS = 5_000_000  # the limit on a rectangle that is nearly empty
_SPARSENESS = 50
_BUILT_IN_PERCENT = ("9", "10")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Survey:
    """A look at a workbook's sheets. This base serves the binary .xlsb, of which nothing more is known."""

    def check_reach(self, sheet: str) -> None:
        """Refuse a sheet whose rectangle is vast because of a stray cell."""

    def percent_cells(self, sheet: str) -> Iterable[Place]:
        return ()


def survey(content: bytes) -> Survey:
    if not content.startswith(b"PK"):
        return _Xls(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    refuse_oversize(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist():
        return _Ods(archive)
    return _Xlsx(archive) if "xl/workbook.xml" in archive.namelist() else Survey()


def _is_percent(number_format: str) -> bool:
    """A quoted or escaped % is only printed, and does not multiply by 100."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", number_format)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _column_letters(column: int) -> str:
    return "" if column < 0 else _column_letters(column // 26 - 1) + chr(65 + column % 26)


def _refuse_stray(sheet: str, cells: Iterable[Cell]) -> None:
    count, lowest, widest = 0, (0, 0), (0, 0)
    for row, column, _ in cells:
        count += 1
        lowest = max(lowest, (row, column))
        widest = (row, column) if column > widest[1] else widest
    if (lowest[0] + 1) * (widest[1] + 1) > max(SPARSE_CELLS, _SPARSENESS * count):
        names = " and ".join(dict.fromkeys(f"{_column_letters(column)}{row + 1}" for row, column in (widest, lowest)))
        raise InputError(
            f'has values as far out as {names} in the sheet "{sheet}", which makes it a nearly empty table of more '
            f"than {SPARSE_CELLS:,} cells. Clear the cells that lie outside the table."
        )


def _rows(stream: IO[bytes], tags: tuple[str, ...]) -> Iterator[ElementTree.Element]:
    """The elements with these names as each one ends, without keeping their cells."""
    for _, element in ElementTree.iterparse(stream):
        if element.tag.rpartition("}")[2] in tags:
            yield element
            element.clear()


class _Xlsx(Survey):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        links = {link.get("Id"): link.get("Target", "") for link in self._tree("xl/_rels/workbook.xml.rels")}
        self.paths = {}
        for sheet in self._tree("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            self.paths[sheet.get("name")] = posixpath.normpath(posixpath.join("/xl", links.get(link, "")))[1:]

    def _open(self, path: str) -> IO[bytes]:
        return self.archive.open(self.members[path.lower()])

    def _tree(self, path: str) -> ElementTree.Element:
        return ElementTree.parse(self._open(path)).getroot()

    @cached_property
    def _percent_styles(self) -> set[str]:
        if "xl/styles.xml" not in self.members:
            return set()
        styles = self._tree("xl/styles.xml")
        formats: dict[str | None, str] = dict.fromkeys(_BUILT_IN_PERCENT, "0%")
        formats |= {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
        used = (formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
        return {str(number) for number, code in enumerate(used) if _is_percent(code)}

    def _cells(self, sheet: str) -> Iterator[Cell]:
        row = -1
        columns: dict[str, int] = {}
        for element in _rows(self._open(self.paths[sheet]), ("row",)):
            row, column = int(element.get("r", row + 2)) - 1, -1  # with no address, each follows the one before
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                if letters not in columns:
                    columns[letters] = _column_number(letters)
                column = columns[letters] if letters else column + 1
                if len(cell):
                    yield row, column, cell.get("s", "0") in self._percent_styles

    def check_reach(self, sheet: str) -> None:
        # The addresses alone clear most sheets, much sooner than parsing does.
        letters, rows, count = {b"A"}, 0, 0
        with self._open(self.paths[sheet]) as stream:
            while text := stream.read(1 << 22):
                letters.update(re.findall(rb""" r=["']([A-Z]+)""", text))
                rows = max([rows, *map(int, re.findall(rb""" r=["']([0-9]+)""", text))])
                count += text.count(b"v>") // 2
        columns = max(_column_number(found.decode()) for found in letters) + 1
        if not rows or rows * columns > max(SPARSE_CELLS, _SPARSENESS * count):
            _refuse_stray(sheet, self._cells(sheet))

    def percent_cells(self, sheet: str) -> Iterable[Place]:
        return [(row, column) for row, column, percent in self._cells(sheet) if percent] if self._percent_styles else ()


class _Ods(Survey):
    """calamine reads every sheet of these on opening, so all are measured at once."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.percents: dict[str, list[Place]] = {}
        cells: list[Cell] = []
        row = 0
        for element in _rows(archive.open("content.xml"), ("table-row", "table")):
            if element.tag == f"{_TABLE}table":
                sheet = element.get(f"{_TABLE}name", "")
                _refuse_stray(sheet, cells)
                self.percents[sheet] = [(row, column) for row, column, percent in cells if percent]
                cells, row = [], 0
                continue
            repeats, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in element:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if kind := cell.get(_VALUE_TYPE):
                    if repeats * width > SPARSE_CELLS:
                        raise InputError(f"repeats one value in more than {SPARSE_CELLS:,} cells. Clear them.")
                    percent = kind == "percentage"
                    cells += [(row + r, column + c, percent) for r in range(repeats) for c in range(width)]
                column += width
            row += repeats

    def percent_cells(self, sheet: str) -> Iterable[Place]:
        return self.percents.get(sheet, ())


class _Xls(Survey):
    """The format's own bounds, 65,536 rows by 256 columns, limit the reach."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def percent_cells(self, sheet: str) -> Iterable[Place]:
        import xlrd  # type: ignore[import-untyped]

        options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "ignore_workbook_corruption": True}
        with xlrd.open_workbook(file_contents=self.content, logfile=io.StringIO(), **options) as book:
            formats = {key for key, one in book.format_map.items() if _is_percent(one.format_str or "")}
            styles = {style.xf_index for style in book.xf_list if style.format_key in formats}
            if not styles:
                return ()
            rows = enumerate(book.sheet_by_name(sheet).get_rows())
            return [
                (row, column) for row, cells in rows for column, cell in enumerate(cells) if cell.xf_index in styles
            ]
