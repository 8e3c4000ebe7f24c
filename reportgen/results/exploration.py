"""The model's variables, described."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Literal

from reportgen.arrays import Floats, Ints
from reportgen.results.common import DRAWN


@dataclass(frozen=True, eq=False)
class Histogram:
    edges: Floats
    heights: Floats


@dataclass(frozen=True)
class Descriptives:
    """A column of numbers, or of dates as days since 1970. Quartiles are those of R's `summary`."""

    name: str
    mean: float
    sd: float
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float
    histogram: Histogram = field(metadata=DRAWN)  # heights are counts of rows


@dataclass(frozen=True)
class LevelCounts:
    name: str
    levels: tuple[str, ...]
    counts: tuple[int, ...]


@dataclass(frozen=True)
class Correlations:
    """Pearson's, among the response and the numeric predictors most closely related to it."""

    names: tuple[str, ...]
    matrix: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, eq=False)
class Scatter:
    """The outcome at a sample of rows."""

    name: str
    x: Floats
    y: Floats
    sets: Ints | None  # 0 training, 1 validation, 2 test


@dataclass(frozen=True, eq=False)
class Shares:
    """The share of events, or their rate, in each level of a predictor, or in each of a few ranges of a numeric one."""

    name: str
    x: Floats
    share: Floats
    low: Floats
    high: Floats
    levels: tuple[str, ...] = ()
    omitted: int = 0  # rarer levels that are not drawn
    ranges: bool = False  # some point stands for several values of the number


@dataclass(frozen=True, eq=False)
class Boxes:
    """The outcome in each level of a predictor."""

    name: str
    levels: tuple[str, ...]
    five: Floats  # a row per level: whisker, quartile, median, quartile, whisker
    outlier_levels: Ints
    outliers: Floats
    omitted: int = 0


Relation = Scatter | Shares | Boxes


@dataclass(frozen=True)
class Exploration:
    numbers: tuple[Descriptives, ...]
    factors: tuple[LevelCounts, ...]
    correlations: Correlations | None
    sampled: int | None  # on large data, the random rows behind quartiles, correlations and figures
    outcome: Literal["number", "binary", "share", "rate"]
    event: str | None  # the level that a binary outcome counts
    event_share: float
    ranked: tuple[str, ...]  # predictors, the most closely related to the response first
    relations: tuple[Relation, ...] = field(metadata=DRAWN)  # for the first of `ranked`
    response: str = field(metadata=DRAWN)  # its column, or an expression of several
    pairs: Mapping[str, Floats] = field(metadata=DRAWN)  # a sample of rows, for a pairs plot
    cases: int | None = None  # how many the rows stand for, where trials or weights count them
    events: int | None = None  # the rows, or else the cases, with a yes/no response's event
    rate: float = nan  # the total outcome over the total exposure, where an offset gives one
    logged: frozenset[str] = field(default=frozenset(), metadata=DRAWN)  # drawn and correlated on a log scale
    restated: frozenset[str] = field(default=frozenset(), metadata=DRAWN)  # derived from one other predictor
    # The same as the model sees it, where that differs: by case, as rates, on log scales, and without the restated.
    modelled: Exploration | None = field(default=None, metadata=DRAWN)

    @property
    def shown(self) -> Exploration:
        return self.modelled or self
