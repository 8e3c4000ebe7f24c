"""Rows that Arrow's parser rejects or could misread, rewritten as rows that it cannot."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence

from reportgen.data.readers.layout import Row
from reportgen.errors import InputError

_SHOWN = 80


def even_rows(lines: Sequence[str], first_line: int, header: Row, width: int, separator: str) -> bytes:
    """The rows that are not empty, each with `width` fields, unless a cell's column is in doubt."""
    named = 1 + max((place for place, name in enumerate(header) if name), default=0)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    even = io.StringIO()
    writer = csv.writer(even, delimiter=separator)
    short: list[tuple[int, Row]] = []
    ends_empty, end = False, 0
    for row in reader:
        start, end = end, reader.line_num
        if end > start + 1:
            _refuse_open_quote(lines[start:end], first_line + start, separator)
        if not "".join(row).strip():
            continue
        if len(row) > len(header) and "".join(row[named:]).strip():
            remedy = "Put quotes around a value that contains the separator."
            raise _mismatch(first_line + start, row, named, separator, remedy)
        if len(row) < named and len(short) < 2:
            short.append((first_line + start, row))
        ends_empty = ends_empty or not row[-1].strip()
        if len(row) > width or '"' in lines[start]:
            writer.writerow(row[:width] + [""] * (width - len(row)))
        else:
            even.write(lines[start].rstrip("\r\n") + separator * (width - len(row)) + "\n")
    # Some programs leave out the empty cells that end a row. They do so every time, and whitespace cannot show it.
    if short and (len(short) == 1 or ends_empty or separator == " "):
        remedy = "Mark each missing value with NA, or leave out notes with `comment` or `footer_rows`."
        raise _mismatch(*short[0], named, separator, remedy)
    return even.getvalue().encode()


def _mismatch(line: int, row: Row, named: int, separator: str, remedy: str) -> InputError:
    shown = separator.join(row)
    if len(shown) > _SHOWN:
        shown = shown[:_SHOWN] + "…"
    fields = "1 field" if len(row) == 1 else f"{len(row)} fields"
    return InputError(
        f'this row has {fields} but the header has {named}, so its values cannot be matched to their columns: "{shown}"'
        f". {remedy}",
        line=line,
    )


def _refuse_open_quote(record: Sequence[str], line: int, separator: str) -> None:
    """A quotation mark that is never closed would swallow the rows below it into one cell."""
    unpadded = (re.sub(f'" +(?={re.escape(separator)}|\r?$)', '"', text) for text in record)
    try:
        list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError("a quotation mark opens here and is not closed. Close it, or remove it.", line=line) from None
