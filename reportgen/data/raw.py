"""What every reader hands over: named columns, either typed by the file or still text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from reportgen.arrays import Bools, Floats, Ints
from reportgen.results.reading import Reading
from reportgen.table import Column

SECONDS_A_DAY = 86_400
LONG_NUMBER = 10**15  # from here on, a number may be a code that its 15 printed digits do not identify
_NESTED = "holds lists or records, not single values. Leave it out of the models."


@dataclass(frozen=True, eq=False)
class Cells:
    """A column of text, held as its spellings so that each is interpreted once. Those of varied amounts may repeat."""

    codes: Ints  # -1 where there is no cell
    texts: pa.Array
    label: str | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def text(self, row: int) -> str:
        return "" if self.codes[row] < 0 else tidy(self.texts[int(self.codes[row])].as_py())

    def spread(self, values: Any, missing: float) -> Any:
        """From a value for each spelling to a value for each row."""
        return np.append(values, np.array(missing, values.dtype))[self.codes]

    def take(self, rows: Bools) -> Cells:
        """Without the spellings that only other rows have, which must not decide the column's type."""
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:] > 0
        renumbered = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
        return Cells(renumbered[codes], keep(self.texts, used), self.label)

    def first(self, spellings: Bools) -> int:
        return int(self.spread(spellings, False).argmax())


@dataclass(frozen=True)
class Typed:
    """A column, and the conventions that its cells turned out to follow."""

    column: Column
    decimal: str | None = None
    thousands: str | None = None
    symbol: str | None = None  # the unit, or the currency or percent sign
    time_unit: str | None = None  # in which durations are counted
    dressed: bool = False  # whether any number had more than its sign and digits
    padded: bool = False  # whether any text had to be tidied
    date_format: str | None = None


@dataclass(frozen=True, eq=False)
class Labelled(Column):
    """A factor made from value labels, with the numbers that they stand for."""

    numbers: Floats = field(kw_only=True)
    recoded: Mapping[float, float] = field(kw_only=True)  # the codes that differ from those numbers


@dataclass(frozen=True, eq=False)
class Annotated(Column):
    """Numbers that the file gave value labels or missing codes."""

    recoded: Mapping[float, float] = field(default_factory=dict, kw_only=True)  # NaN for each code that is no answer


@dataclass(frozen=True, eq=False)
class Durations(Column):
    """Durations or times of day that a file stored as such, in days."""


@dataclass(frozen=True, eq=False)
class Zoned(Column):
    """Local times, with each one's offset from UTC in days, or NaN where it has none."""

    offsets: Floats = field(kw_only=True)


class CellError(Exception):
    """A cell cannot be read. The text follows 'Column "name" ' in a message; the caller knows the place."""

    def __init__(self, problem: str, row: int | None = None) -> None:
        super().__init__(problem)
        self.row = row


Raw = Column | Cells


@dataclass(frozen=True)
class RawTable:
    names: Sequence[str]
    # Takes the names wanted, and those among them whose spelling matters, as that of the code 007 does.
    load: Callable[[Sequence[str], Collection[str]], dict[str, Raw | CellError]]
    reading: Reading
    line: Callable[[int], int] | None = None  # a row's line in a text file, or its number in a sheet
    decimal: str | None = None  # the decimal mark that the file's numbers show beyond doubt
    place: Callable[[int], tuple[str, int | None, int]] | None = None  # among several files: a row's file, line and row


def tidy(text: str) -> str:
    """Text without padding, and with one spelling for each accented letter and for a space."""
    if not text.isascii():
        text = normalize("NFC", text).replace("\u00a0", " ")
    return text.strip().strip("\0\ufeff\u200b ")


def column_names(header: Iterable[str]) -> list[str]:
    """Distinct names as R makes them: X for a column with none, and x.1 for a second x."""
    typed = [" ".join(part.strip() for part in tidy(name).splitlines()) for name in header]
    taken, seen, names = set(typed), Counter[str](), []
    for name in typed:
        stem = unique = name or "X"
        if seen[stem] or not name:
            while unique in taken:
                seen[stem] += unique != stem or not seen[stem]
                unique = f"{stem}.{seen[stem]}"
        seen[stem] = seen[stem] or 1
        taken.add(unique)
        names.append(unique)
    return names


def spell(value: object) -> str:
    """A typed value as a text file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' if value < timedelta() else ''}{hours:02}:{str(rest).removeprefix('0:')}"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else str(value)


def from_strings(strings: Iterable[str]) -> pa.Array:
    """`pa.array` would import pandas."""
    encoded = [string.encode(errors="replace") for string in strings]
    offsets = np.array([0, *accumulate(map(len, encoded))], np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def to_floats(*arrays: pa.Array) -> Floats:
    """Arrays of numbers or booleans end to end, with NaN for a null."""
    return np.concatenate([[], *map(_to_numpy, filter(len, arrays))])


def _to_numpy(array: pa.Array) -> Any:
    """A view, if it can be. `Array.to_numpy` imports pandas, which a plain file does not otherwise need."""
    array = array.cast(pa.float64(), safe=False)
    if not array.null_count:
        return np.from_dlpack(array)
    return pa.record_batch([array], ["x"]).to_tensor(null_to_nan=True).to_numpy().ravel()


def keep(array: pa.Array, mask: Bools) -> pa.Array:
    """`Array.filter` with a numpy mask would import pandas too."""
    flags = pa.Array.from_buffers(pa.uint8(), len(mask), [None, pa.py_buffer(mask.tobytes())])
    return array if mask.all() else array.filter(flags.cast(pa.bool_()))


def from_values(values: Sequence[object]) -> Raw:
    """A column from Python values, as a sheet, a query or JSON gives them."""
    types = set(map(type, values)) - {type(None)}
    if types & {list, dict}:
        raise CellError(_NESTED)
    if str in types and len(types) > 1:
        values = [None if value == "" else value for value in values]
        types = set(map(type, values)) - {type(None)}
    if types and types <= {float, int, Decimal}:
        with suppress(OverflowError):
            numbers = np.array(values, np.float64)
            if types == {float} or not (np.abs(numbers) >= LONG_NUMBER).any():
                return Column("number", numbers)
    elif types and all(issubclass(kind, time | timedelta) for kind in types):
        return Durations("number", np.array(list(map(_in_days, values))))
    spellings: dict[str, int] = {}
    texts = values if types == {str} and None not in values else map(spell, values)
    codes = [spellings.setdefault(text, len(spellings)) for text in texts]  # type: ignore[arg-type]
    return Cells(np.array(codes, np.int32), from_strings(list(spellings)))


def _in_days(value: object) -> float:
    if isinstance(value, time):
        value = datetime.combine(date.min, value, None) - datetime.min
    return value / timedelta(days=1) if isinstance(value, timedelta) else np.nan


def from_arrow(column: pa.ChunkedArray) -> Raw:
    kind = column.type
    if pa.types.is_dictionary(kind):
        chunks = column.unify_dictionaries().chunks
        texts = chunks[0].dictionary if chunks else from_strings([])
        if texts.type != pa.string():
            texts = from_strings([spell(value) for value in texts.to_pylist()])
        codes = to_floats(*(chunk.indices for chunk in chunks))
        return Cells(np.nan_to_num(codes, copy=False, nan=-1).astype(np.int32), texts)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return from_arrow(column.dictionary_encode())
    if pa.types.is_boolean(kind):
        return Column("logical", to_floats(*column.chunks))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        numbers = to_floats(*column.chunks)
        if pa.types.is_integer(kind) and (np.abs(numbers) >= LONG_NUMBER).any():
            return from_arrow(column.cast(pa.string()))
        return Column("number", numbers)
    if pa.types.is_timestamp(kind) and kind.tz:
        import pyarrow.compute as pc

        local = _days(pc.local_timestamp(column))
        return Zoned("date", local, offsets=np.round((local - _days(column)) * SECONDS_A_DAY) / SECONDS_A_DAY)
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return Column("date", _days(column))
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        return Durations("number", _days(column))
    if pa.types.is_nested(kind):
        raise CellError(_NESTED)
    return from_values(column.to_pylist())


def _days(column: pa.ChunkedArray) -> Any:
    unit = "ms" if pa.types.is_date64(column.type) else getattr(column.type, "unit", "day")
    integers = pa.int32() if column.type.bit_width == 32 else pa.int64()
    per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
    return to_floats(*(chunk.view(integers) for chunk in column.chunks)) / (
        1 if unit == "day" else SECONDS_A_DAY * per_second[unit]
    )


def as_factor_in_order(cells: Cells) -> Column:
    """A factor whose levels the file stored, in the file's order."""
    texts = [tidy(text) for text in cells.texts.to_pylist()]
    levels = {text: code for code, text in enumerate(dict.fromkeys(filter(None, texts)))}
    codes = np.array([levels.get(text, -1) for text in texts], np.int32)
    return Column("factor", cells.spread(codes, -1), tuple(levels), cells.label)
