"""How a text file is written: its line ends, its separator and its comments."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import mode

from reportgen.data import spelling
from reportgen.data.readers.layout import Row, is_value
from reportgen.errors import InputError
from reportgen.spec.decoding import text_and_encoding
from reportgen.spec.keys import Source

_SEPARATORS = "\t;,|"  # a tie goes to the earlier
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "whitespace": " "}
_BY_EXTENSION = {"tsv": "\t", "tab": "\t", "psv": "|"}  # not csv, which half of the world writes with semicolons
_SAMPLE_LINES = 100
# The sign that a cell is several fields: another separator, or numbers with spaces between them.
_UNSPLIT = re.compile(f'[{_SEPARATORS}"]|^[-+.0-9]+ +[-+.0-9]')

csv.field_size_limit(2**31 - 1)


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, which Arrow parses, and the name of the encoding that it had."""
    if encoding is None and data.isascii():  # it is UTF-8 already, so only its start needs checking
        return data, text_and_encoding(data[: 2**16])[1]
    text, encoding = text_and_encoding(data, encoding)
    return text.encode(errors="replace"), encoding


def lines(data: bytes, start: int = 0) -> Iterator[str]:
    stream = io.BytesIO(data)
    stream.seek(start)
    return io.TextIOWrapper(stream, "utf-8", newline="")


def records(text: Iterable[str], separator: str, first_line: int = 1) -> Iterator[tuple[int, Row]]:
    """The line where each record starts, and its cells without padding."""
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line = first_line
    for row in reader:
        yield line, list(map(str.strip, row))
        line = first_line + reader.line_num


def split(line: str, separator: str) -> Row:
    return next(records(io.StringIO(line, newline=""), separator), (0, []))[1]


def separate(data: bytes, source: Source, extension: str) -> tuple[bytes, str]:
    """The text in the form that the parsers expect, line for line, and its separator."""
    if re.search(rb"\r[^\n]", data[: 2**16]):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data.isascii():
        data = data.replace("\n\ufeff".encode(), b"\n")  # each of several joined files had a byte-order mark
    stated = source.separator
    if hint := re.match(rb'(?i)"?sep=(.)"?[,;\t]*(?=\r?\n)', data):  # Excel's own note of the separator
        data, stated = data[hint.end() :], stated or hint[1].decode()
    separator = _NAMED.get(stated.lower(), stated) if stated else _find_separator(_sample(data, source), extension)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise InputError(f'cannot be split at "{separator}". The `separator` is one character, "tab" or "whitespace".')
    return _single_spaced(data) if separator == " " else data, separator


def _sample(data: bytes, source: Source) -> list[str]:
    """The first lines from the header on that are not comments, unless every row begins like one."""
    for mark in (source.comment or "#", source.comment or "# "):
        below_titles = islice(lines(data), max((source.header_row or 0) - 1, 0), None)
        sample = list(
            islice((line for line in below_titles if line.strip() and not line.startswith(mark)), _SAMPLE_LINES)
        )
        if len(sample) > 1:
            break
    return sample


def _find_separator(sample: list[str], extension: str) -> str:
    text = "".join(sample)
    if (implied := _BY_EXTENSION.get(extension)) and 2 * sum(implied in line for line in sample) > len(sample):
        return implied
    cells = {line.strip().strip('"') for line in sample[1:]} - spelling.MARKERS
    if not sample or (not re.search(f"[{_SEPARATORS}]", sample[0]) and all(map(spelling.is_number, cells))):
        if sample and " " in sample[0].strip() and any(" " in cell for cell in cells):
            return " "
        return "\t" if "," in text else ","  # one column, perhaps with decimal commas
    fits = {mark: _fit(sample, mark) for mark in _SEPARATORS if mark in text}
    if 2 not in fits.values():  # which no fit can beat
        fits[" "] = _fit([re.sub("[ \t]+", " ", line.strip()) + "\n" for line in sample], " ")
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= (0.35 if best == " " else 0.1) else ","


def _fit(sample: list[str], separator: str) -> float:
    """Up to 1 for rows of one length whose cells need no further splitting, and 1 more for a plain rectangle."""
    rows = [row for _, row in records(sample, separator)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    cells = [cell for row in rows for cell in row[:50]]
    clean = sum(not _UNSPLIT.search(cell) or is_value(cell) for cell in cells) / len(cells)
    # Splitting at decimal commas, or at the spaces of a sentence, also gives even rows. Their first is not names.
    names = [not re.search('^[0-9]|[\t;|"]', cell) for cell in next(row for row in rows if len(row) == width)]
    fit = (widths.total() + count) / (2 * len(rows)) * (1 + 2 * clean) / 3 * (1 + sum(names) / width) / 2
    if count == len(rows) and (separator != " " or clean > 0.99):
        return 1 + clean
    return 0.9 * fit if separator == " " else fit


def _single_spaced(data: bytes) -> bytes:
    """Whitespace-separated text with one space between fields, and quoted text as it was."""
    parts = data.split(b'"')
    bare = b'"'.join(parts[::2]).replace(b"\t", b" ")
    while b"  " in bare:
        bare = bare.replace(b"  ", b" ")
    for padded in (b"\n ", b" \n", b" \r"):
        bare = bare.replace(padded, padded.strip(b" "))
    parts[::2] = bare.strip(b" ").split(b'"')
    return b'"'.join(parts)


def without_comments(data: bytes, separator: str, source: Source) -> tuple[bytes, dict[int, str]]:
    """The text with its comment lines emptied, and those lines by number.

    Unless the spec names the mark, a line such as `#1,4.5` or `#N/A,4.5` that fills a row of the table is a row.
    """
    mark = ("#" if source.comment is None else source.comment).encode()
    if not mark or mark not in data:
        return data, {}
    sample = [row for _, row in records(_sample(data, source), separator)]
    width = mode(map(len, sample or [[]]))
    numbered = 2 * sum(is_value(row[0]) for row in sample) > len(sample)
    # A spreadsheet puts quotes around a comment that holds the separator.
    comment = rb'(?m)^(?: *MARK[^\r\n]*|"MARK[^"\r\n]*"[,;\t]+(?=\r?$))'.replace(b"MARK", re.escape(mark))
    kept, comments = [], {}
    start, counted, line, quotes = 0, 0, 1, 0
    for match in re.finditer(comment, data):
        line += data.count(b"\n", counted, match.start())
        quotes += data.count(b'"', counted, match.start())
        counted, text = match.start(), match[0].decode()
        if quotes % 2 == 0 and (source.comment or not _is_row(split(text, separator), width, numbered, separator)):
            kept.append(data[start : match.start()])
            comments[line] = text
            start = counted = match.end()
    return b"".join([*kept, data[start:]]), comments


def _is_row(cells: Row, width: int, numbered: bool, separator: str) -> bool:
    if re.fullmatch("#[A-Z/0]+[!?]|#N/A", cells[0]):  # a spreadsheet's error
        return True
    if cells[0].startswith(("# ", "##")) or (cells[0] == "#" and separator == " "):
        return False
    if numbered and any(map(is_value, cells[1:])):  # a row that was put aside: the others begin with a number
        return False
    return len(cells) == width and any(cells[1:])
