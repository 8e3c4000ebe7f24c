"""Text that Arrow's parser rejects or could misread: rows of unequal length, and quotation marks left open."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence

from reportgen.data.raw import Raw, from_values
from reportgen.data.readers.layout import Row
from reportgen.errors import InputError

_SHOWN = 80


def parse(records: Iterable[tuple[int, Row]], header: Row, places: Sequence[int], separator: str) -> list[Raw]:
    """The columns at these places, unless a row's length puts a cell's column in doubt."""
    named = 1 + max((place for place, name in enumerate(header) if name), default=0)
    columns: list[list[str]] = [[] for _ in places]
    short: list[tuple[int, Row]] = []
    ends_empty = False
    for line, row in records:
        if len(row) > len(header) and any(row[named:]):
            raise _mismatch(line, row, named, separator, "Put quotes around a value that contains the separator.")
        if len(row) < named and len(short) < 2:
            short.append((line, row))
        ends_empty = ends_empty or not row[-1]
        for column, place in zip(columns, places, strict=True):
            column.append(row[place] if place < len(row) else "")
    # Some programs leave out the empty cells that end a row. They do so every time, and whitespace cannot show it.
    if short and (len(short) == 1 or ends_empty or separator == " "):
        remedy = "Mark each missing value with NA, or leave out notes below the table with `footer_rows`."
        raise _mismatch(*short[0], named, separator, remedy)
    return [from_values(column) for column in columns]


def _mismatch(line: int, row: Row, named: int, separator: str, remedy: str) -> InputError:
    shown = separator.join(row)
    return InputError(
        f"this row has {len(row)} field{'s' * (len(row) != 1)} but the header has {named}, so its values cannot "
        f'be matched to their columns: "{shown[:_SHOWN]}{"…" * (len(shown) > _SHOWN)}". {remedy}',
        line=line,
    )


def refuse_open_quote(lines: Iterable[tuple[int, str]], separator: str) -> None:
    """A quotation mark that is never closed would swallow the rows below it into one cell."""
    opened = 0
    for number, line in lines:
        if '"' not in line or not (opened or line.count('"') % 2):
            continue
        fault = _quote_fault('"' * bool(opened) + line, separator)
        if "end of data" in fault:  # the line ends inside a quoted cell
            opened = opened or number
        elif opened and fault:
            break
        else:
            opened = 0
    if opened:
        raise InputError("a quotation mark opens here and is not closed. Close it, or remove it.", line=opened)


def _quote_fault(line: str, separator: str) -> str:
    line = line.replace(f'" {separator}', f'"{separator}').rstrip()  # padding is no fault
    try:
        list(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        return str(error)
    return ""
