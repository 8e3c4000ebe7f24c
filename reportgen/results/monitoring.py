"""How the newest days went, for a model that was fitted without them."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from math import nan

from reportgen.results.common import DRAWN, Records

ALARMS = ("few_new_rows", "drift", "large_errors")


@dataclass(frozen=True)
class Miss:
    row: int
    name: str | None  # its value of `data.id`
    day: date
    actual: float
    predicted: float


@dataclass(frozen=True)
class Monitoring:
    """The new rows' other scores, and their coverage, are in the summary of predictions."""

    days: int
    last: date
    rows: int  # those with both an outcome and a prediction
    metric: str
    expected: float
    expected_from: str  # a set of rows, or "loo"
    score: float = nan
    bias: float = nan  # the mean of actual minus predicted
    worst: tuple[Miss, ...] = ()
    # Each day's mean: day, actual, predicted, and for a day of one new row pred_low and pred_high.
    series: Records | None = field(default=None, metadata=DRAWN)
