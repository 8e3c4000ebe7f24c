"""The labels that Stata and SPSS files store with their data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.data.kinds import missing_numbers
from reportgen.data.raw import Cells, Labelled, Raw, RawTable, as_factor_in_order, from_strings, spell, tidy
from reportgen.data.readers.memory import by_column, from_series
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

if TYPE_CHECKING:
    import pandas as pd


def labelled_table(
    frame: pd.DataFrame,
    variable_labels: Mapping[str, str | None],
    value_labels: Mapping[str, Mapping[Any, str]],
    source: Source,
    reading: Reading,
) -> RawTable:
    def fetch(place: int) -> Raw:
        name = frame.columns[place]
        column = with_labels(from_series(frame.iloc[:, place]), value_labels.get(name, {}), source.missing)
        return replace(column, label=tidy(variable_labels.get(name) or "") or None)

    return by_column(frame.columns, fetch, reading)


def with_labels(column: Raw, labels: Mapping[Any, str], missing: Iterable[str]) -> Raw:
    """Value labels as levels, in the order of their codes. A value with no label is a level too, as in R's haven.

    Where most values have none, the labels only annotate a quantity, as "97 or older" does, and it stays one.
    """
    if not labels:
        return column
    if isinstance(column, Cells):
        texts = [labels.get(text, text) for text in column.texts.to_pylist()]
        order = sorted(range(len(texts)), key=column.texts.to_pylist().__getitem__)
        codes = column.spread(np.argsort(order).astype(np.int32), -1)
        return as_factor_in_order(Cells(codes, from_strings([texts[place] for place in order])))
    absent = frozenset(missing)
    skipped = [*missing_numbers(absent), *(code for code, label in labels.items() if tidy(label) in absent)]
    values = np.where(np.isin(column.values, [c for c in skipped if not isinstance(c, str)]), np.nan, column.values)
    distinct = np.unique(values[~np.isnan(values)])
    unlabelled = sum(value not in labels for value in distinct.tolist())
    if 2 * unlabelled > len(distinct) or (unlabelled and len(distinct) > 20):
        return replace(column, values=values)
    codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values)).astype(np.int32)
    factor = as_factor_in_order(Cells(codes, from_strings([labels.get(v) or spell(v) for v in distinct.tolist()])))
    return Labelled("factor", factor.values, factor.levels, numbers=values)
