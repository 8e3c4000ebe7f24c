"""Moving values between Arrow and numpy. Arrow's own converters import pandas, which takes longer than a report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.arrays import Bools


def _bits(buffer: pa.Buffer, array: pa.Array) -> Bools:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def flags(array: pa.Array) -> Bools:
    """The values of a boolean array."""
    return _bits(array.buffers()[1], array) if len(array) else np.zeros(0, np.bool_)


def _values(array: pa.Array) -> NDArray[Any]:
    if pa.types.is_boolean(array.type):
        return flags(array)
    kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    dtype = np.dtype(f"{kind}{array.type.bit_width // 8}")
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def to_numpy(chunks: Sequence[pa.Array], missing: float = np.nan, dtype: type = np.float64) -> NDArray[Any]:
    """Arrays of a fixed-width type, end to end, with `missing` for their nulls."""
    result: NDArray[Any] = np.empty(sum(map(len, chunks)), dtype)
    start = 0
    for chunk in filter(len, chunks):
        part = result[start : start + len(chunk)]
        part[:] = _values(chunk)
        if chunk.null_count:
            part[~_bits(chunk.buffers()[0], chunk)] = missing
        start += len(chunk)
    return result


def from_strings(strings: Sequence[str]) -> pa.Array:
    encoded = [string.encode(errors="replace") for string in strings]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def keep(array: pa.Array, mask: Bools) -> pa.Array:
    if mask.all():
        return array
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits]))
