"""What each column of an unknown file seems to be."""

from __future__ import annotations

import re
from datetime import date

import numpy as np

from reportgen.arrays import Floats
from reportgen.table import Column, Table, to_date

MOST_LEVELS = 50


def known(column: Column) -> Floats:
    return column.values[~column.missing]


def distinct(column: Column) -> int:
    return len(np.unique(known(column)))


def is_whole(column: Column) -> bool:
    return column.kind == "number" and bool((known(column) % 1 == 0).all())


def skewness(values: Floats) -> float:
    """As in `normality`, which would make `init` load scipy."""
    return float((((values - values.mean()) / values.std()) ** 3).mean())


def is_lopsided(column: Column) -> bool:
    """Positive and so skewed that, under a log link, its largest values would dominate unless it is logged too."""
    return column.kind == "number" and distinct(column) > 10 and known(column).min() > 0 and skewness(known(column)) > 1


def missing_codes(table: Table) -> list[float]:
    """Values such as -999: round, negative, repeated, and well apart from the rest of their column."""
    codes = set()
    for column in table.columns.values():
        if column.kind == "number" and distinct(column) > 10:
            values, counts = np.unique(known(column), return_counts=True)
            round_number = re.fullmatch(r"-(99+|[1-9]00+)", f"{values[0]:g}")
            if round_number and counts[0] > 1 and values[1] > values[0] / 4:
                codes.add(float(values[0]))
    return sorted(codes)


def newest_days(table: Table) -> dict[str, date]:
    days = {name: known(column) for name, column in table.columns.items() if column.kind == "date"}
    long = {name: values for name, values in days.items() if len(values) and np.ptp(values) >= 28}
    return {name: to_date(values.max()) for name, values in long.items()}
