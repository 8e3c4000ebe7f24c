"""Tables that are already in memory: a spec's inline columns, a DataFrame, or rows of Python values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from reportgen.data import spelling
from reportgen.data.raw import (
    CellError,
    Cells,
    Raw,
    RawTable,
    as_factor_in_order,
    column_names,
    from_arrow,
    from_values,
    spell,
)
from reportgen.errors import InputError
from reportgen.results.reading import Reading

if TYPE_CHECKING:
    import pandas as pd


def by_column(
    header: Iterable[str], fetch: Callable[[int], Raw], reading: Reading, index: Collection[int] = ()
) -> RawTable:
    """A table whose columns are converted only if they are wanted. Those at the places `index` only name the rows."""
    places = {name: place for place, name in enumerate(column_names(header))}
    reading = replace(reading, index=tuple(name for name, place in places.items() if place in index))

    def attempt(name: str) -> Raw | CellError:
        try:
            return fetch(places[name])
        except CellError as error:
            return error

    return RawTable(list(places), lambda names, _: {name: attempt(name) for name in names}, reading)


def from_columns(header: Iterable[str], columns: Sequence[Sequence[object]], reading: Reading) -> RawTable:
    table = by_column(header, lambda place: from_values(columns[place]), reading)
    texts = ([value.strip() for value in column[:100] if isinstance(value, str)] for column in columns)
    return replace(table, decimal=spelling.decimal_shown(texts))


def read_inline(columns: Mapping[str, Sequence[str | None]]) -> RawTable:
    return from_columns(columns, list(columns.values()), Reading("inline"))


def read_frame(frame: pd.DataFrame) -> RawTable:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"is a {type(frame).__name__}. Give a path, or convert it with pandas.DataFrame().", ("data",))
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(level=named)
    header = ("_".join(filter(None, map(spell, name if isinstance(name, tuple) else [name]))) for name in frame.columns)
    return by_column(header, lambda place: from_series(frame.iloc[:, place]), Reading("frame"), range(len(named)))


def from_series(series: pd.Series[Any]) -> Raw:
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        texts = from_values([spell(level) for level in series.cat.categories])
        assert isinstance(texts, Cells)
        cells = Cells(np.append(texts.codes, np.int32(-1))[series.cat.codes.to_numpy()], texts.texts)
        return as_factor_in_order(cells)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    if (
        series.dtype != object
        and series.dtype.kind != "c"
        and not isinstance(series.dtype, pd.SparseDtype | pd.IntervalDtype)
    ):
        array = pa.array(series, from_pandas=True)
        return from_arrow(array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array]))
    return from_values(series.astype(object).where(series.notna(), None).tolist())
