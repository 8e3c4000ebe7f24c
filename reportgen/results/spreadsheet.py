"""Predictions as CSV."""

from __future__ import annotations

import codecs
import io
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from reportgen.results.common import Records


def to_csv(records: Records) -> bytes:
    names = _as_text(pa.array(list(records.columns))).to_pylist()
    out = io.BytesIO()
    out.write(codecs.BOM_UTF8)  # without it, Excel misreads accents
    csv.write_csv(pa.table(list(map(_column, records.columns.values())), names), out)
    return out.getvalue()


def _column(values: NDArray[Any]) -> pa.Array:
    column = pa.array(values, from_pandas=True)  # NaN becomes an empty cell
    return _as_text(column) if pa.types.is_string(column.type) else column


def _as_text(cells: pa.Array) -> pa.Array:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    return pc.replace_substring_regex(cells, r"^([-=+@\t\r])", r"'\1")
