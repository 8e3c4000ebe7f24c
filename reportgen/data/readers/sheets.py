"""What calamine does not tell about a sheet: which cells show a percentage, and how far its cells reach.

calamine holds a sheet as a full rectangle, so the reach is measured before it is asked for one.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree import ElementTree

from reportgen.data.readers.files import refuse_oversize
from reportgen.errors import InputError
from reportgen.limits import SPARSE_CELLS

Place = tuple[int, int]  # a row and a column, from 0
Cell = tuple[int, int, bool]  # the place of a cell with a value, and whether it shows a percentage

_SPARSENESS = 50
_BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Survey:
    """A look at a workbook's sheets."""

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
    return _Xlsb(archive) if "xl/workbook.bin" in archive.namelist() else _Xlsx(archive)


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


class _Package(Survey, ABC):
    """Excel's two zipped formats have the same parts, written as XML or as binary records."""

    extension: str

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        links = self._tree(f"xl/_rels/workbook.{self.extension}.rels")
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
        self.paths = {name: posixpath.normpath(targets.get(link, ""))[1:] for name, link in self._sheet_links()}
        formats, used = self._styles() if f"xl/styles.{self.extension}" in self.members else ({}, [])
        formats = _BUILT_IN_FORMATS | formats
        self.percent_styles = {style for style, key in enumerate(used) if _is_percent(formats.get(key, ""))}

    @abstractmethod
    def _sheet_links(self) -> Iterator[tuple[str, str]]:
        """Each sheet's name, and the id of the link to its part."""

    @abstractmethod
    def _styles(self) -> tuple[dict[int, str], list[int]]:
        """The number formats by their keys, and the key that each style of cell has."""

    @abstractmethod
    def _cells(self, sheet: str) -> Iterator[Cell]: ...

    def _open(self, path: str) -> IO[bytes]:
        return self.archive.open(self.members[path.lower()])

    def _tree(self, path: str) -> ElementTree.Element:
        return ElementTree.parse(self._open(path)).getroot()

    def check_reach(self, sheet: str) -> None:
        _refuse_stray(sheet, self._cells(sheet))

    def percent_cells(self, sheet: str) -> Iterable[Place]:
        return [(row, column) for row, column, percent in self._cells(sheet) if percent] if self.percent_styles else ()


class _Xlsx(_Package):
    extension = "xml"

    def _sheet_links(self) -> Iterator[tuple[str, str]]:
        for sheet in self._tree("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
            yield sheet.get("name", ""), next((value for key, value in sheet.items() if key.endswith("}id")), "")

    def _styles(self) -> tuple[dict[int, str], list[int]]:
        styles = self._tree("xl/styles.xml")
        formats = {int(one.get("numFmtId", 0)): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
        return formats, [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*")]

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
                    yield row, column, int(cell.get("s") or 0) in self.percent_styles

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
            super().check_reach(sheet)


class _Xlsb(_Package):
    """The numbers of the records are those of Microsoft's [MS-XLSB]."""

    extension = "bin"
    ROW, VALUES, FORMAT, STYLE, SHEET, CELL_STYLES = 0, range(2, 12), 44, 47, 156, 617

    def _records(self, path: str) -> Iterator[tuple[int, bytes]]:
        stream = io.BytesIO(self._open(path).read())
        while (kind := _varint(stream)) is not None:
            yield kind, stream.read(_varint(stream) or 0)

    def _sheet_links(self) -> Iterator[tuple[str, str]]:
        for kind, record in self._records("xl/workbook.bin"):
            if kind == self.SHEET:
                link = _wide_string(record[8:])
                yield _wide_string(record[12 + 2 * len(link) :]), link

    def _styles(self) -> tuple[dict[int, str], list[int]]:
        formats: dict[int, str] = {}
        used: list[int] = []
        for kind, record in self._records("xl/styles.bin"):
            if kind == self.FORMAT:
                formats[_integer(record[:2])] = _wide_string(record[2:])
            elif kind == self.CELL_STYLES:  # those before it are the named styles
                used = []
            elif kind == self.STYLE:
                used.append(_integer(record[2:4]))
        return formats, used

    def _cells(self, sheet: str) -> Iterator[Cell]:
        row = 0
        for kind, record in self._records(self.paths[sheet]):
            if kind == self.ROW:
                row = _integer(record[:4])
            elif kind in self.VALUES:
                yield row, _integer(record[:4]), _integer(record[4:7]) in self.percent_styles


def _integer(field: bytes) -> int:
    return int.from_bytes(field, "little")


def _wide_string(field: bytes) -> str:
    return field[4 : 4 + 2 * _integer(field[:4])].decode("utf-16-le", "replace")


def _varint(stream: io.BytesIO) -> int | None:
    """Seven bits a byte, lowest first, for as long as the eighth is set. None at the end of the stream."""
    number = 0
    for shift in (0, 7, 14, 21):
        if not (byte := stream.read(1)):
            return None
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number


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
