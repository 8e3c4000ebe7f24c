"""What a function keeps from the fitted rows, to treat new rows in the same way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula.vectors import Misuse, numeric
from reportgen.table import Column


class Depends(IntEnum):
    """How much of a result depends on which rows were fitted."""

    NOTHING = 0
    LEVELS = 1  # only on which levels occur
    CODING = 2  # the columns do, but not their span together with a constant
    ROWS = 3


@dataclass(frozen=True)
class Learnt:
    """A function from columns to one column."""

    apply: Callable[..., Column]
    depends: Depends


@dataclass(frozen=True, eq=False)
class Basis:
    """A function from numbers to several columns of a model matrix."""

    apply: Callable[..., Floats]
    suffixes: tuple[str, ...]
    depends: Depends
    penalty: Floats | None = None  # E, with the penalty S = E'E
    powers: bool = False
    knots: tuple[float, ...] = ()  # a spline's, with the boundary knots first and last


def numbered(count: int) -> tuple[str, ...]:
    return ("",) if count == 1 else tuple(map(str, range(1, count + 1)))


def finite_values(column: Column) -> Floats:
    """The values to learn from."""
    values = numeric(column)
    if not np.isfinite(values.sum()):
        values = values[np.isfinite(values)]
    if not len(values):
        raise Misuse("has no finite values to work on. Check the column and data.filter.")
    return values


def count_distinct(values: Floats, enough: int) -> int:
    """The number of distinct values, or any count of at least `enough`: the first rows usually settle it."""
    count = len(np.unique(values[: 20 * enough]))
    return count if count >= enough else len(np.unique(values))
