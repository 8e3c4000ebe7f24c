"""The bytes of a text file made uniform, and the separator of its fields."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from reportgen.data import spelling
from reportgen.errors import InputError
from reportgen.spec.decoding import encoding_of

SEPARATORS = "\t;|,"  # a tie goes to the earlier
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "whitespace": " "}
_SAMPLE_LINES = 100
# The least scores at which a separator, or whitespace, is more likely than a table of one column.
_SPLIT, _SPACED = 0.1, 0.35

csv.field_size_limit(2**31 - 1)


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the name of the encoding that it had."""
    if (encoding := encoding or encoding_of(data)) is None:
        raise InputError("is not text in UTF-8, UTF-16 or Windows-1252. Name its `encoding` or its `format`.")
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
    cells = [line.strip().strip('"') for line in lines[1:]]
    if not re.search(f"[{SEPARATORS}]", lines[0]) and all(
        spelling.is_number(c) or c in spelling.MARKERS for c in cells
    ):
        spaced = " " in lines[0].strip() and any(" " in cell for cell in cells)
        return " " if spaced else "\t" if "," in "".join(cells) else ","  # one column, perhaps with decimal commas
    scores = {mark: _score(lines, mark) for mark in SEPARATORS if any(mark in line for line in lines)}
    scores[" "] = 0.9 * _score([re.sub("[ \t]+", " ", line.strip()) + "\n" for line in lines], " ")
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= (_SPACED if best == " " else _SPLIT) else ","


def _score(lines: list[str], separator: str) -> float:
    """From 0 to 1: high where rows are of one length, begin with names, and have no other separator in their cells."""
    rows = [row for _, row in records(lines, separator)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    leftover = re.compile(f'[{SEPARATORS}"]')
    cells = [cell for row in rows for cell in row[:50]]
    clean = sum(not leftover.search(cell) or spelling.is_number(cell) or spelling.is_date(cell) for cell in cells)
    names = [not re.search('^[0-9]|[\t;|"]', cell) for cell in next(row for row in rows if len(row) == width)]
    even = (widths.total() + count) / (2 * len(rows))
    return even * (1 + 2 * clean / len(cells)) / 3 * (1 + sum(names) / width) / 2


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
