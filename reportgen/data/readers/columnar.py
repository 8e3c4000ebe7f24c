"""What Parquet and Feather share: Arrow's types, and what pandas notes beside them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.data.raw import Cells, Raw, RawTable, as_factor_in_order, from_arrow
from reportgen.data.readers.memory import by_column, from_series
from reportgen.results.reading import Reading
from reportgen.table import Column


def arrow_table(schema: pa.Schema, rows: int, fetch: Callable[[str], pa.ChunkedArray], reading: Reading) -> RawTable:
    notes = schema.pandas_metadata or {}
    described = {column.get("field_name"): column for column in notes.get("columns", ())}
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    index = notes.get("index_columns", ())
    # An index of consecutive numbers, such as years, is stored as its ends alone.
    ranges = {
        str(level["name"]): range(level["start"], level["stop"], level["step"])
        for level in index
        if isinstance(level, dict) and level.get("name") not in (None, *schema.names)
    }
    ranges = {name: numbers for name, numbers in ranges.items() if len(numbers) == rows}
    names = [*(field.name for field in fields), *ranges]

    def column(place: int) -> Raw:
        if place >= len(fields):
            return Column("number", np.array(ranges[names[place]], np.float64))
        return _column(fetch(names[place]), fields[place], described.get(names[place], {}))

    return by_column(names, column, reading, [place for place, name in enumerate(names) if name in (*index, *ranges)])


def _column(array: pa.ChunkedArray, field: pa.Field, notes: Mapping[str, Any]) -> Raw:
    if str(notes.get("numpy_type")).startswith("period["):
        import pandas as pd

        ordinals = pa.chunked_array([getattr(chunk, "storage", chunk) for chunk in array.chunks], pa.int64())
        periods = pd.arrays.PeriodArray(ordinals.fill_null(pd.NaT.value).to_numpy(), dtype=notes["numpy_type"])
        return from_series(pd.Series(periods))
    is_factor = pa.types.is_dictionary(field.type) or notes.get("pandas_type") == "categorical"
    if is_factor and not pa.types.is_dictionary(array.type):  # Parquet keeps the levels of text alone
        return from_series(array.to_pandas(integer_object_nulls=True).astype("category"))
    column = from_arrow(array)
    return as_factor_in_order(column) if isinstance(column, Cells) and is_factor else column
