"""The bytes of a text file made uniform, and the separator of its fields."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from charset_normalizer import from_bytes

from reportgen.data import spelling
from reportgen.errors import InputError

SEPARATORS = "\t;|,"  # a tie goes to the earlier
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "whitespace": " "}
_SAMPLE_LINES = 100

csv.field_size_limit(2**31 - 1)


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the name of the encoding that it had."""
    if encoding is None:
        match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if match is None:
            raise InputError("is not text in UTF-8, UTF-16 or Windows-1252. Name its `encoding` or its `format`.")
        encoding = match.encoding
    try:
        encoding = codecs.lookup(encoding).name
        data = data if encoding == "utf-8" else data.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot be read with `encoding: {encoding}`: {error}.") from None
    return data.removeprefix(codecs.BOM_UTF8), encoding


def records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's cells without padding, and the number of lines read by its end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, [cell.strip() for cell in row]


def stated_separator(separator: str) -> str:
    separator = _NAMED.get(separator.lower(), separator)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise InputError(f'cannot be split at "{separator}". The `separator` is one character, "tab" or "whitespace".')
    return separator


def find_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip()]
    lines = ([line for line in lines if not line.startswith("# ")] or lines)[:_SAMPLE_LINES]
    present = [mark for mark in SEPARATORS if 2 * sum(mark in line for line in lines) >= len(lines)]
    present = present or [mark for mark in SEPARATORS if mark in lines[0] and '"' in "".join(lines)]
    best = max(present, key=lambda mark: _score(lines, mark)) if len(present) > 1 else "".join(present)
    if best and best in lines[0]:
        return best
    widths = Counter(len(row) for _, row in records((" ".join(line.split()) for line in lines), " "))
    width, count = widths.most_common(1)[0]
    if best:  # "x y" above "1,5 2,5" is not a title above a comma-separated table
        return " " if len(widths) == 1 and not re.search("[^0-9],|,[^0-9]|[\t;|]", "".join(lines)) else best
    return " " if width > 1 and 2 * count >= len(lines) and len(lines[0].split()) > 1 else ","


def _score(lines: list[str], separator: str) -> float:
    """High where the rows are of one length and no other separator is left inside the cells."""
    rows = [row for _, row in records(lines, separator)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    leftover = re.compile(f'[{SEPARATORS}"]')
    cells = [cell for row in rows for cell in row[:50]]
    clean = sum(not leftover.search(cell) or spelling.is_number(cell) for cell in cells)
    return (widths.total() + max(widths.values(), default=0)) / len(rows) * (1 + 2 * clean / len(cells))


def single_spaced(data: bytes) -> bytes:
    """Whitespace-separated text with one space between fields, and quoted text as it was."""
    parts = data.split(b'"')
    bare = b'"'.join(parts[::2]).replace(b"\t", b" ")
    while b"  " in bare:
        bare = bare.replace(b"  ", b" ")
    for padded in (b"\n ", b" \n", b" \r"):
        bare = bare.replace(padded, padded.strip(b" "))
    parts[::2] = bare.strip(b" ").split(b'"')
    return b'"'.join(parts)
