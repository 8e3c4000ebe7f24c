"""Numbers from text: either decimal mark, thousands separators, and currency and percent signs."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Bools
from reportgen.data import marks, spelling
from reportgen.data.column_types import Style
from reportgen.data.raw import CellError, Cells, Typed, keep, tidy, to_floats
from reportgen.table import Column

_DRESSING = "".join(spelling.SYMBOLS) + spelling.SPACES + spelling.SIGNS + "()"
_EXAMPLES = 2_000


def matches(texts: pa.Array, pattern: str) -> Bools:
    return np.asarray(to_floats(pc.match_substring_regex(texts, pattern)) == 1)


class NumberColumn:
    """The spellings of a column, sorted into blanks, numbers and words.

    Patterns are tried on the few distinct shapes of the spellings, in which every digit but 0 is a 1.
    """

    def __init__(self, cells: Cells, style: Style) -> None:
        self.cells, self.style = cells, style
        self.texts = pc.utf8_trim_whitespace(cells.texts)
        nulls, offsets, characters = self.texts.buffers()
        buffers = [nulls, offsets, pa.py_buffer(bytes(characters or b"").translate(spelling.SHAPE))]
        shapes = pa.Array.from_buffers(pa.string(), len(self.texts), buffers, offset=self.texts.offset)
        coded = shapes.dictionary_encode(null_encoding="encode")
        self.shapes, self.shape_of = coded.dictionary, np.from_dlpack(coded.indices).astype(np.intp)
        self.blank = matches(self.shapes, f"^{spelling.any_of(spelling.MARKERS)}$")[self.shape_of]
        if style.missing:
            self.blank |= matches(self.texts, f"^{spelling.any_of(style.missing)}$")
        self.fits = {
            mark: self.shaped(spelling.number(mark, style.thousands if style.thousands != mark else None))
            for mark in ".,"
        }
        self.numbers = self.fits["."] | self.fits[","]
        self.words = ~(self.numbers | self.blank)

    def shaped(self, pattern: str) -> Bools:
        """The filled spellings that match a pattern which treats the digits from 1 to 9 alike."""
        return matches(self.shapes, pattern)[self.shape_of] & ~self.blank

    def parse(self, name: str) -> Typed:
        decimal = self._decimal()
        self._refuse_strays(name, decimal)
        present = "\n".join(keep(self.shapes, np.bincount(self.shape_of, self.numbers) > 0).to_pylist())
        symbol = self._symbol(present)
        digits = pc.utf8_trim(keep(self.texts, self.numbers), _DRESSING)
        groupers = [
            mark for mark in ",." + spelling.GROUPERS if mark != decimal and re.search(f"[01][{mark}][01]", present)
        ]
        for mark in groupers:
            digits = pc.replace_substring(digits, mark, "")
        if decimal == ",":
            digits = pc.replace_substring(digits, ",", ".")
        values = np.full(len(self.texts), np.nan)
        values[self.numbers] = to_floats(digits)
        values[self.shaped("^[^0-9]*[-−–(]|[0-9]-[^0-9]*$")] *= -1
        return Typed(
            Column("number", self.cells.spread(values, np.nan)),
            decimal=decimal if decimal in present else None,
            thousands=next(iter(groupers), None),
            symbol=symbol,
            dressed=bool(symbol or groupers or self.shaped("^[^-+0-9.,Ii]|^[-+] |[-)]$").any()),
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
        point, comma = (self.shaped(f"[{mark}]") & self.numbers for mark in ".,")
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

    def _refuse_strays(self, name: str, decimal: str) -> None:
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
        examples = [tidy(text) for text in keep(self.texts, strays)[:_EXAMPLES].to_pylist()]
        raise CellError(
            f'holds numbers, but "{text[:60]}" is not one{others}. Correct it; or, if it stands for a missing value, '
            f"list it in `{self.style.key}.missing`; or, if the column holds categories, give it `type: factor` "
            f"under `variables`.{marks.advice(name, examples)}",
            row,
        )

    def _symbol(self, present: str) -> str | None:
        """The column's currency or percent sign. Two of them would put different units into one column."""
        found = [symbol for symbol in spelling.SYMBOLS if symbol in present]
        if not found:
            return None
        marked = self.shaped(spelling.any_of(found[:1]))
        unlike = self.shaped("[1-9]" if found[0] == "%" else spelling.any_of(found)) & ~marked
        if unlike.any():
            rows = sorted((self.cells.first(marked), self.cells.first(unlike)))
            one, other = map(self.cells.text, rows)
            raise CellError(f'mixes units: it has both "{one}" and "{other}". Write all its cells in one.', rows[1])
        return found[0]
