"""CSV and its kin. The first and last lines settle the layout; Arrow then parses only the columns that are needed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.data import spelling
from reportgen.data.column_types import stated_decimal
from reportgen.data.raw import CellError, Cells, Raw, RawTable, from_arrow
from reportgen.data.readers import dialect, layout
from reportgen.data.readers.files import DataFile
from reportgen.data.readers.heading import FileHeading, find_heading, refuse_new_title
from reportgen.data.readers.layout import Row
from reportgen.data.readers.uneven import even_rows
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source
from reportgen.table import Column

_TEXT = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES = 1 << 21


def read(file: DataFile, source: Source) -> RawTable:
    data, encoding = dialect.to_utf8(file.content(), source.encoding)
    data, separator = dialect.separate(data, source, (source.format or file.suffix).lower().lstrip("."))
    data, comments = dialect.without_comments(data, separator, source)
    heading = _heading(data, separator, comments, source)
    start = sum(len(line.encode()) for line in islice(dialect.lines(data), heading.first_line - 1))
    data, footer_rows = _without_footer(data, start, separator, heading, source.footer_rows)
    data, repeats = _without_repeated_header(data, start, separator, heading, comments, source)
    text = _Text(data, start, separator, heading, source)
    last_line = heading.first_line - 1 + text.line_count
    renamed = heading.names not in (None, heading.header) or heading.line in comments
    reading = Reading(
        "text",
        encoding=encoding,
        separator=separator,
        decimal="," if text.decimal == "," else None,
        header_row=heading.line,
        units_row=heading.units_row,
        label_rows=len(heading.below),
        comment=(source.comment or "#") if comments else None,
        comment_lines=sum(line >= heading.first_line for line in comments),
        footer_rows=footer_rows,
        first_line=heading.first_line,
        last_line=last_line,
        skipped_lines=tuple(sorted(line for line in (*comments, *repeats) if heading.first_line <= line <= last_line)),
        places=text.places,
        plain_header=text.width <= len(heading.header) and not renamed and layout.spells(heading.header, text.places),
    )
    table = RawTable(list(text.places), text.load, reading, text.line, text.decimal)
    return heading.applied(table, source)


def _heading(data: bytes, separator: str, comments: dict[int, str], source: Source) -> FileHeading:
    """Among the first rows or, where those are all data, in the last comment above them that could name them."""
    stated = source.header_row or 0
    count = layout.HEAD_ROWS + stated + (source.label_rows or 0)
    records = dialect.records(dialect.lines(data), separator)
    head = dict(islice(((line, row) for line, row in records if line not in comments), count))
    top = next((line for line, row in head.items() if any(row)), 0)
    mark = re.compile(f"^ *(?:{re.escape(source.comment or '#')})+ *+(?!of )")
    named = {
        line: dialect.split(mark.sub("", text), separator)
        for line, text in comments.items()
        if line <= max(top, stated)
    }
    if stated not in named:
        heading = find_heading(list(head.values()), list(head), source)
        fitting = [line for line, row in named.items() if len(row) == len(head[top]) and heading.shape.words(row)]
        if heading.line or source.header_row == 0 or not fitting:
            return heading
        stated = fitting[-1]
    head = dict(sorted({**head, stated: named[stated]}.items()))
    return find_heading(list(head.values()), list(head), source.model_copy(update={"header_row": stated}))


def _without_footer(
    data: bytes, start: int, separator: str, heading: FileHeading, stated: int | None
) -> tuple[bytes, int]:
    """The text above the totals and notes, and the number of those."""

    def is_unique(label: str) -> bool:
        cell = re.compile(f'{re.escape(label)} *(?:["\r\n{re.escape(separator)}]|$)'.encode())
        return len(list(islice(cell.finditer(data, start), 2))) < 2

    tail = _last_records(data, layout.TAIL_ROWS + 2 * (stated or 0), start)
    rows = [dialect.split(record.decode(), separator) for record in tail]
    place = layout.choose_footer(rows, heading.shape, is_unique, stated)
    return data[: len(data) - sum(map(len, tail[place:]))], sum(map(any, rows[place:]))


def _without_repeated_header(
    data: bytes, start: int, separator: str, heading: FileHeading, comments: dict[int, str], source: Source
) -> tuple[bytes, list[int]]:
    """Files that were joined end to end repeat the header. Its lines are emptied, and their numbers are given too."""
    if not heading.line or len(heading.header) < 2 or heading.line in comments:
        return data, []
    spanned = 1 + sum(cell.count("\n") for cell in heading.header)
    header = "\n" + "".join(islice(dialect.lines(data), heading.line - 1, heading.line - 1 + spanned))
    if data.find(header.encode(), start) < 0:
        return data, []
    *parts, last = data[start:].split(header.encode())
    line = heading.first_line
    emptied: list[int] = []
    for part in parts:
        line += part.count(b"\n") + 1
        if source.comment is None and line - 1 in comments:
            above: Row = [comments[line - 1]]
        else:
            above = dialect.split(b"".join(_last_records(part, 1)).decode().strip(), separator)
        if above != [comments.get(heading.line - 1)]:
            refuse_new_title(above, line, heading)
        emptied += range(line, line + spanned)
        line += spanned
    return data[:start] + (b"\n" * (spanned + 1)).join([*parts, last]), emptied


def _last_records(data: bytes, count: int, start: int = 0) -> list[bytes]:
    """The last records as they stand in the file: `count` that have a letter or digit, and the gaps among them."""
    records: list[bytes] = []
    begin = end = len(data)
    quotes = 0
    while count and begin > start:
        previous, begin = begin, data.rfind(b"\n", start, begin - 1) + 1 or start
        quotes += data.count(b'"', begin, previous)
        if quotes % 2 == 0:
            records.append(data[begin:end])
            end = begin
        count -= bool(data[begin:previous].strip(b' \t\r\n,;|"'))
    return records[::-1]


def _column(column: pa.ChunkedArray) -> Raw:
    if column.type == pa.string():
        return Cells(np.arange(len(column), dtype=np.int32), column.combine_chunks())
    return from_arrow(column)


class _Text:
    """The rows below the heading. They begin at `start` in `data`, since cutting them out would copy the file."""

    def __init__(self, data: bytes, start: int, separator: str, heading: FileHeading, source: Source) -> None:
        self.data, self.start, self.body = data, start, memoryview(data)[start:]
        self.separator, self.first_line, self.source = separator, heading.first_line, source
        self.line_count = data.count(b"\n", start) + (not data.endswith(b"\n", start))
        first = [row for _, row in islice(self._records(), layout.HEAD_ROWS)]
        last = _last_records(data, layout.TAIL_ROWS, start) if len(first) == layout.HEAD_ROWS else []
        sample = first + list(filter(any, (dialect.split(record.decode(), separator) for record in last)))
        self.sampled = dict(enumerate(zip_longest(*sample, fillvalue="")))  # by column
        names = heading.names
        if names is not None and self._has_row_names(first, len(names)):
            names = ["", *names]
        self.places = layout.name_columns(names, sample)
        self.width = max(map(len, first), default=0)
        self.header = names or ["V"] * len(first[0] if first else ())
        columns = (self.sampled.get(place, ())[:100] for place in self.places.values())
        self.decimal = stated_decimal(source) or spelling.decimal_shown(columns)
        self.parsed: dict[int, Raw] = {}

    def _has_row_names(self, rows: Sequence[Row], names: int) -> bool:
        """R's write.table gives the column of row names no cell in the header."""
        one_more = all(len(row) == names + 1 for row in rows) and 2 * sum(bool(row[-1]) for row in rows) > len(rows)
        deliberate = self.separator != "," or self.data.startswith(b'"', self.start)
        return one_more and deliberate and len({row[0] for row in rows}) == len(rows)

    def _records(self) -> Iterator[tuple[int, Row]]:
        records = dialect.records(dialect.lines(self.data, self.start), self.separator, self.first_line)
        return ((line, row) for line, row in records if any(row))

    def line(self, row: int) -> int:
        return next(islice(self._records(), row, None))[0]

    def load(self, names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
        types = {self.places[name]: _TEXT if name in spelled else self._type(self.places[name]) for name in names}
        # A feed asks for its files' columns twice, and the parser's start is most of a small file's cost.
        known = self.parsed if len(self.body) <= _BLOCK_BYTES else {}
        if new := {at: t for at, t in types.items() if not isinstance(known.get(at), Cells if t == _TEXT else Column)}:
            known.update(zip(new, self._columns(new), strict=True))
        return {name: known[self.places[name]] for name in names}

    def _columns(self, types: dict[int, pa.DataType]) -> list[Raw]:
        columns = self._parse_plain(types)
        if columns is None:
            width = max(self.width, len(self.header), max(types) + 1)
            lines = list(dialect.lines(self.data, self.start))
            even = even_rows(lines, self.first_line, self.header, width, self.separator)
            columns = self._parse(memoryview(even + b"\n"), width, types, multiline=b'"' in even)
        if columns is None:
            raise InputError("has a row that is too long to be read. Check its quotation marks and its `separator`.")
        return columns

    def _type(self, place: int) -> pa.DataType:
        """A number type where the sample is plain enough for Arrow, which fails if a later cell is not."""
        cells = set(self.sampled.get(place, ())) - spelling.MARKERS - set(self.source.missing)
        # Until a semicolon file has shown its decimal mark, 1.234 may mean thousands.
        whole = self.decimal is None and self.separator == ";"
        pattern = "0|-?[1-9][0-9]{0,14}" if whole else "[-+]?" + spelling.plain_number(self.decimal or ".")
        if cells and all(map(re.compile(pattern).fullmatch, cells)):
            return pa.int64() if whole else pa.float64()
        # Amounts such as $1,234.50 seldom repeat, and finding the few that do would take most of a large file's time.
        varied = len(self.body) > _BLOCK_BYTES and len(cells) > layout.HEAD_ROWS / 2
        return pa.string() if varied and all(map(spelling.is_number, cells)) else _TEXT

    def _parse_plain(self, types: dict[int, pa.DataType]) -> list[Raw] | None:
        """The columns straight from the file; None where that fails or could be wrong."""
        padded_quote = f'(?m)(?:^|{re.escape(self.separator)}) +"'.encode()
        if self.width <= max(self.places.values()) or re.search(padded_quote, self.body[: 2**16]):
            return None
        spare = dict.fromkeys(range(len(self.header), self.width), pa.null())
        columns = self._parse(self.body, self.width, types | spare, multiline=False)
        if columns is None or (len(columns[0]) != self.line_count and self.data.find(b'"', self.start) >= 0):
            return None  # an open quotation mark may have swallowed rows
        # Only the other columns can tell an empty row from one in which these cells are missing.
        numbers = [column for column in columns if not isinstance(column, Cells)]
        if not all(column.missing.any() for column in numbers):
            return columns
        empty = f'[ \t\f"{re.escape(self.separator)}]+\r?(?:\n|$)'.encode()
        blank = np.all([column.missing for column in numbers], axis=0).any()
        if blank and (re.match(empty, self.body) or re.search(b"\n" + empty, self.body)):
            return None
        return columns

    def _parse(self, body: memoryview, width: int, types: dict[int, pa.DataType], multiline: bool) -> list[Raw] | None:
        """By Arrow, in these types or else as text. A column of the null type is only checked to be empty."""
        as_text = {place: kind if kind == pa.null() else _TEXT for place, kind in types.items()}
        large = len(body) > _BLOCK_BYTES  # a feed's many small files would spend their time on starting threads
        for attempt in (types, as_text):
            try:
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(body),
                    pyarrow.csv.ReadOptions(
                        column_names=list(map(str, range(width))),
                        block_size=max(_BLOCK_BYTES, width << 14),
                        use_threads=large,
                    ),
                    pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=multiline),
                    pyarrow.csv.ConvertOptions(
                        column_types={str(place): kind for place, kind in attempt.items()},
                        include_columns=list(map(str, attempt)),
                        null_values=[*spelling.MARKERS, *self.source.missing],
                        decimal_point=self.decimal or ".",
                    ),
                )
            except pa.ArrowInvalid:
                continue
            parsed, columns = [column for column in table.columns if column.type != pa.null()], []
            del table
            while parsed:
                columns.append(_column(parsed.pop(0)))
                if large:  # so that the next column's copy takes this one's memory
                    pa.default_memory_pool().release_unused()
            return columns
        return None
