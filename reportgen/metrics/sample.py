"""Scored rows as a sample: which of them are independent, and how precise a mean of them is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, nan, sqrt

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.metrics.targets import Target
from reportgen.results.common import Estimate
from reportgen.table import Rows
from reportgen.tails import critical, wilson


@dataclass(frozen=True, eq=False)
class ScoredRows:
    target: Target
    predictions: Floats
    groups: Ints | None  # the rows of a group are not independent
    frequencies: bool = False  # whether a weight counts independent observations, and is no sampling weight

    def by_trial(self) -> ScoredRows:
        """A yes/no outcome with each row's events apart from its other trials. Whole-number weights count people."""
        target, mass = self.target, self.target.weights
        if mass is None:
            return self
        parts = np.r_[mass * target.values, mass * (1 - target.values)]
        kept = np.flatnonzero(parts > 0)
        rows = kept % len(target)
        trials = replace(target.take(rows), values=(kept < len(target)).astype(float), weights=parts[kept])
        if self.groups is None and np.allclose(parts, parts.round(), rtol=0, atol=1e-6):
            return ScoredRows(trials, self.predictions[rows], None, frequencies=True)
        return ScoredRows(trials, self.predictions[rows], rows if self.groups is None else self.groups[rows])

    def take(self, rows: Rows) -> ScoredRows:
        groups = None if self.groups is None else self.groups[rows]
        return ScoredRows(self.target.take(rows), self.predictions[rows], groups, self.frequencies)

    @property
    def independent(self) -> bool:
        return self.frequencies or (self.groups is None and self.target.weights is None)

    @cached_property
    def units(self) -> float:
        if self.frequencies:
            return float(self.target.mass.sum())
        return len(self.target) if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    def critical(self, confidence: float) -> float:
        return critical(confidence, self.units - 1) if self.units > 1 else nan

    @np.errstate(over="ignore", invalid="ignore")
    def std_error(self, values: Floats) -> float:
        """Of the weighted mean of these values, (rows,)."""
        if self.units <= 1:
            return nan
        weights = self.target.weights
        parts = values - self.target.average(values)
        if weights is None:
            parts /= len(parts)
        else:
            parts *= (np.sqrt(weights) if self.frequencies else weights) / weights.sum()
        if self.groups is not None:
            parts = np.bincount(self.groups, parts).astype(float)
        return sqrt(float(parts @ parts) * self.units / (self.units - 1))

    def share(self, hits: Floats, confidence: float, value: float | None = None) -> Estimate:
        """Wilson's interval for a mean of zeros and ones.

        Groups and sampling weights shrink the count to its effective size (Korn and Graubard, 1998).
        """
        if len(hits) == 0:
            return Estimate(nan, nan, nan)
        own, count = self.target.average(hits), self.units
        if not self.independent and (error := self.std_error(hits)) > 1e-12:
            count = min(own * (1 - own) / error**2, len(hits))
            count *= (critical(confidence, inf) / self.critical(confidence)) ** 2
        value = own if value is None else value
        low, high = wilson(np.asarray(value * count), np.asarray(count), confidence)
        return Estimate(value, 0.0 if value == 0 else float(low), 1.0 if value == 1 else float(high))
