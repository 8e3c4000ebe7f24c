"""CSV and its kin. The first and last lines settle the layout; Arrow then parses only the columns that are needed."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.data import spelling
from reportgen.data.column_types import stated_decimal
from reportgen.data.raw import CellError, Cells, Raw, RawTable, from_arrow
from reportgen.data.readers import dialect, layout, uneven
from reportgen.data.readers.files import DataFile
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

_TEXT = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES = 1 << 21


def read(file: DataFile, source: Source) -> RawTable:
    data, encoding = dialect.to_utf8(file.content(), source.encoding)
    text = _Text(data, source)
    reading = Reading(
        "text",
        encoding=encoding,
        separator=text.separator,
        decimal=text.decimal if text.decimal == "," else None,
        header_row=text.header_line,
        units_row=text.units_row,
        footer_rows=text.footer_rows,
        places=text.places if text.header and max(map(len, text.sample), default=0) > len(text.header) else {},
    )
    return RawTable(list(text.places), text.load, reading, text.line, text.decimal)


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "surrogateescape", newline="")


class _Text:
    def __init__(self, data: bytes, source: Source) -> None:
        self.source = source
        self.data, self.separator = _separate(data, source)
        self._find_header()
        self._find_footer()
        self._find_columns()

    def _find_header(self) -> None:
        stated = self.source.header_row
        head = list(islice(dialect.records(_lines(self.data), self.separator), layout.HEAD_ROWS + (stated or 0)))
        rows = [row for _, row in head]
        starts = [1, *(end + 1 for end, _ in head)]
        place = layout.choose_header(rows, starts[:-1], stated)
        self.header = None if place is None else rows[place]
        self.header_line = 0 if place is None else starts[place]
        first = 0 if place is None else place + 1
        self.shape = layout.Shape.of(rows[first:])
        self.units_row = place is not None and layout.is_units_row(rows[first:], self.shape)
        self.lines_above = starts[first + self.units_row] - 1
        self.start = sum(len(_bytes(line)) for line in islice(_lines(self.data), self.lines_above))
        if place is not None and len(rows[place]) > 1:
            # Files that were joined end to end repeat the header. An empty line keeps the others' numbers.
            header = b"\n" + _bytes("".join(islice(_lines(self.data), starts[place] - 1, starts[first] - 1)))
            if self.data.find(header, self.start) >= 0:
                self.data = self.data[: self.start] + self.data[self.start :].replace(header, b"\n\n")

    def _find_footer(self) -> None:
        tail = _last_records(self.data, self.start, layout.TAIL_ROWS + 2 * (self.source.footer_rows or 0))
        rows = [next(dialect.records(_lines(record), self.separator), (0, []))[1] for record in tail]
        place = layout.choose_footer(rows, self.shape, self._is_unique, self.source.footer_rows)
        self.footer_rows = sum(map(any, rows[place:]))
        self.end = len(self.data) - sum(map(len, tail[place:]))
        self.last_rows = [row for row in rows[:place] if any(row)]

    def _is_unique(self, label: str) -> bool:
        edge = rb'["\r\n' + re.escape(self.separator.encode()) + rb"]"
        cell = re.compile(re.escape(_bytes(label)) + rb" *(?:" + edge + rb"|$)")
        return len(list(islice(cell.finditer(self.data, self.start), 2))) < 2

    def _find_columns(self) -> None:
        self.sample = [row for _, row in islice(self._records(), layout.HEAD_ROWS)]
        if self.header is not None and self._has_row_names(len(self.header)):
            self.header = ["", *self.header]
        self.places = layout.name_columns(self.header, self.sample + self.last_rows)
        self.width = len(self.sample[0]) if self.sample else 0
        columns = (self._sampled(place)[:100] for place in self.places.values())
        self.decimal = stated_decimal(self.source) or spelling.decimal_shown(columns)

    def _has_row_names(self, names: int) -> bool:
        """R's write.table gives the column of row names no cell in the header."""
        rows = self.sample
        one_more = all(len(row) == names + 1 for row in rows) and 2 * sum(bool(row[-1]) for row in rows) > len(rows)
        deliberate = self.separator != "," or self.data.startswith(b'"', self.start)
        return one_more and deliberate and len({row[0] for row in rows}) == len(rows)

    def _sampled(self, place: int) -> list[str]:
        return [row[place] for row in self.sample + self.last_rows if place < len(row)]

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """The table's rows that are not empty, each with the line where it starts."""
        size = len(self.data) - self.end
        lines = _lines(self.data)
        if size:
            lines = islice(lines, self._table_lines)
        line = self.lines_above + 1
        for end, row in dialect.records(islice(lines, self.lines_above, None), self.separator):
            if any(row):
                yield line, row
            line = self.lines_above + end + 1

    @cached_property
    def _table_lines(self) -> int:
        """The number of lines above the footer."""
        return self.data.count(b"\n", 0, self.end) + (not self.data.endswith(b"\n", 0, self.end))

    @cached_property
    def _quoted(self) -> bool:
        return self.data.find(b'"', self.start, self.end) >= 0

    def line(self, row: int) -> int:
        return next(islice(self._records(), row, None))[0]

    def load(self, names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
        places = [self.places[name] for name in names]
        guessed = {place: self._type(place, name in spelled) for name, place in zip(names, places, strict=True)}
        columns = self._parse(guessed) or self._parse(dict.fromkeys(places, _TEXT)) or self._parse_uneven(places)
        if self._quoted and len(columns[0]) != self._table_lines - self.lines_above:
            self._check_quotes()
        return dict(zip(names, columns, strict=True))

    def _type(self, place: int, spelled: bool) -> pa.DataType:
        """A number type where the sample is plain enough for Arrow, which fails if a later cell is not."""
        cells = set(self._sampled(place)) - spelling.MARKERS - set(self.source.missing)
        # Until a semicolon file has shown its decimal mark, 1.234 may mean thousands.
        whole = spelled or (self.decimal is None and self.separator == ";")
        pattern = "0|-?[1-9][0-9]{0,14}" if whole else "[-+]?" + spelling.plain_number(self.decimal or ".")
        if not cells or not all(map(re.compile(pattern).fullmatch, cells)):
            return _TEXT
        return pa.int64() if whole else pa.float64()

    def _parse(self, types: dict[int, pa.DataType]) -> list[Raw] | None:
        """The columns by Arrow's parser; None where it fails or could be wrong."""
        padded_quotes = re.compile(re.escape(self.separator.encode()) + b' +"')
        if self.width <= max(self.places.values()) or padded_quotes.search(self.data, self.start, self.start + 2**16):
            return None
        spare = dict.fromkeys(range(len(self.header or self.sample[0]), self.width), pa.null())
        body = memoryview(self.data)[self.start : self.end]
        columns = self._arrow(body, types | spare)
        if columns and _any_empty_row(columns):
            # Only the other columns can tell an empty row from one in which these cells are missing.
            mark = re.escape(self.separator.encode())
            empty = re.compile(rb'\n(?: *(?:" *")?' + mark + rb')* *(?:" *")?(?=\r?\n)')
            text, count = empty.subn(b"", memoryview(self.data)[max(self.start - 1, 0) : self.end])
            columns = self._arrow(memoryview(text), types | spare) if count else columns
        return columns and columns[: len(types)]

    def _arrow(self, body: memoryview, types: dict[int, pa.DataType]) -> list[Raw] | None:
        names = [str(place) for place in range(self.width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(body)),
                pyarrow.csv.ReadOptions(column_names=names, block_size=max(_BLOCK_BYTES, self.width << 14)),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=self._quoted),
                pyarrow.csv.ConvertOptions(
                    column_types={str(place): kind for place, kind in types.items()},
                    include_columns=[str(place) for place in types],
                    null_values=[*spelling.MARKERS, *self.source.missing],
                    decimal_point=self.decimal or ".",
                ),
            )
        except pa.ArrowInvalid:
            return None
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            columns = list(pool.map(from_arrow, (column for column in table.columns if column.type != pa.null())))
        del table
        pa.default_memory_pool().release_unused()
        return columns

    def _parse_uneven(self, places: Sequence[int]) -> list[Raw]:
        self._check_quotes()
        return uneven.parse(self._records(), self.header or self.sample[0], places, self.separator)

    def _check_quotes(self) -> None:
        lines = enumerate(_lines(self.data[self.start : self.end]), self.lines_above + 1)
        uneven.refuse_open_quote(lines, self.separator)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _separate(data: bytes, source: Source) -> tuple[bytes, str]:
    """The separator, and the text in the form that the parsers expect."""
    if re.search(rb"\r[^\n]", data[: 2**16]):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    hint = re.match(rb'(?i)"?sep=(.)"?[,;\t]*(?=\r?\n)', data)
    if hint:  # Excel's own note of the separator; its line stays, so that lines keep their numbers
        data = data[hint.end() :]
    skipped = max((source.header_row or 0) - 1, 0)
    lines = list(islice(_lines(data), skipped, skipped + layout.HEAD_ROWS))
    if not any(line.strip() for line in lines):
        raise InputError(f"has nothing at `header_row: {skipped + 1}`." if skipped else "is empty.")
    stated = source.separator or (hint[1].decode("latin-1") if hint else None)
    separator = dialect.stated_separator(stated) if stated else dialect.find_separator(lines)
    return dialect.single_spaced(data) if separator == " " else data, separator


def _last_records(data: bytes, start: int, count: int) -> list[bytes]:
    """The last records as they stand in the file: `count` that have a letter or digit, and the gaps among them."""
    records: list[bytes] = []
    end = begin = len(data)
    quotes = 0
    while count and begin > start:
        previous, begin = begin, max(data.rfind(b"\n", start, begin - 1) + 1, start)
        quotes += data.count(b'"', begin, previous)
        if quotes % 2 == 0:
            records.append(data[begin:end])
            end = begin
        count -= bool(data[begin:previous].strip(b' \t\r\n,;|"'))
    return records[::-1]


def _any_empty_row(columns: list[Raw]) -> bool:
    empty = np.ones(len(columns[0]), np.bool_)
    for column in columns:
        if isinstance(column, Cells):
            blank = [not text.strip() for text in column.texts.to_pylist()] if len(column.texts) < 1000 else None
            empty &= column.spread(np.array(blank, np.bool_), True) if blank is not None else True
        else:
            empty &= column.missing
        if not empty.any():
            return False
    return True
