"""Numbers from text: either decimal mark, thousands separators, and currency and percent signs."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Bools
from reportgen.data import spelling
from reportgen.data.column_types import Style
from reportgen.data.raw import CellError, Cells, Typed, keep, to_floats
from reportgen.table import Column

_DRESSING = "".join(spelling.SYMBOLS) + spelling.SPACES + spelling.SIGNS + "()"


def matches(texts: pa.Array, pattern: str) -> Bools:
    return np.asarray(to_floats(pc.match_substring_regex(texts, pattern)) == 1)


class NumberColumn:
    """The spellings of a column, sorted into blanks, numbers and words."""

    def __init__(self, cells: Cells, style: Style) -> None:
        self.cells, self.style = cells, style
        self.texts = pc.utf8_trim_whitespace(cells.texts)
        self.blank = matches(self.texts, f"^{spelling.any_of(spelling.MARKERS | style.missing)}$")
        self.fits = {
            mark: matches(self.texts, spelling.number(mark, style.thousands if style.thousands != mark else None))
            & ~self.blank
            for mark in ".,"
        }
        self.numbers = self.fits["."] | self.fits[","]
        self.words = ~(self.numbers | self.blank)

    def parse(self) -> Typed:
        decimal = self._decimal()
        self._refuse_strays(decimal)
        digits = keep(self.texts, self.numbers)
        values = np.full(len(self.texts), np.nan)
        if not len(digits):
            return Typed(Column("number", self.cells.spread(values, np.nan)))
        symbol = self._symbol(digits)
        negative = matches(digits, "^[^0-9]*[-−–(]|[0-9]-[^0-9]*$")
        dressed = bool(symbol) or matches(digits, "^[^-+0-9.,Ii]|^[-+] |[-)]$").any()
        digits = pc.utf8_trim(digits, _DRESSING)
        present = _characters(digits)
        groupers = [mark for mark in ",." + spelling.GROUPERS if mark != decimal and mark.encode() in present]
        for mark in groupers:
            digits = pc.replace_substring(digits, mark, "")
        if decimal == ",":
            digits = pc.replace_substring(digits, ",", ".")
        sizes = to_floats(digits)
        values[self.numbers] = np.where(negative, -sizes, sizes)
        return Typed(
            Column("number", self.cells.spread(values, np.nan)),
            decimal=decimal if decimal.encode() in present else None,
            thousands=next(iter(groupers), None),
            symbol=symbol,
            dressed=bool(dressed or groupers),
        )

    def _decimal(self) -> str:
        """The spec decides; then the column's own cells; then the rest of the file; then the file's kind."""
        if self.style.decimal:
            return self.style.decimal
        points, commas = (int(self.fits[mark].sum()) for mark in ".,")
        if points != commas or (self.fits["."] != self.fits[","]).any():
            return "." if points >= commas else ","
        if self.style.decimal_shown:
            return self.style.decimal_shown
        point, comma = (matches(self.texts, f"[{mark}]") & self.numbers for mark in ".,")
        if self.style.separator == ";":
            doubtful = point if (comma == self.numbers).all() else point | comma
        else:
            doubtful = comma if self.style.separator != "," or point.any() else np.zeros_like(comma)
        if doubtful.any():
            row = self.cells.first(doubtful)
            text = self.cells.text(row)
            raise CellError(
                f'has "{text}", and nothing in the data shows whether that is a fraction or a number of thousands. '
                f'Say which mark is the decimal one: add `decimal: "."` or `decimal: ","` under `{self.style.key}`.',
                row,
            )
        return "," if self.style.separator == ";" else "."

    def _refuse_strays(self, decimal: str) -> None:
        strays = ~(self.fits[decimal] | self.blank)
        if not strays.any():
            return
        row = self.cells.first(strays)
        text, count = self.cells.text(row), int(self.cells.spread(strays, False).sum())
        others = f" ({count:,} cells are not)" if count > 1 else ""
        if self.numbers[self.cells.codes[row]]:
            raise CellError(
                f'has "{text}", which is not a number if the decimal mark is "{decimal}"{others}. '
                f"Write all its numbers one way, or set `decimal` and `thousands` under `{self.style.key}`.",
                row,
            )
        raise CellError(
            f'holds numbers, but "{text[:60]}" is not one{others}. Correct it; or, if it stands for a missing value, '
            f"list it in `{self.style.key}.missing`; or, if the column holds categories, give it `type: factor` "
            "under `variables`.",
            row,
        )

    def _symbol(self, numbers: pa.Array) -> str | None:
        """The column's currency or percent sign. Two of them would put different units into one column."""
        present = _characters(numbers)
        found = [symbol for symbol in spelling.SYMBOLS if symbol.encode() in present]
        if not found:
            return None
        marked = matches(self.texts, spelling.any_of(found[:1])) & self.numbers
        unlike = matches(self.texts, "[1-9]" if found[0] == "%" else spelling.any_of(found)) & self.numbers & ~marked
        if unlike.any():
            rows = sorted((self.cells.first(marked), self.cells.first(unlike)))
            one, other = map(self.cells.text, rows)
            raise CellError(f'mixes units: it has both "{one}" and "{other}". Write all its cells in one.', rows[1])
        return found[0]


def _characters(texts: pa.Array) -> bytes:
    """All the texts end to end and without their digits, where one search tells whether any of them has a character."""
    _, offsets, characters = texts.buffers()
    ends = np.frombuffer(offsets, np.int32)
    return bytes(characters[ends[texts.offset] : ends[texts.offset + len(texts)]]).translate(None, b"0123456789")
