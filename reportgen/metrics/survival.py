"""Times to an event, some of them censored, and the concordance of predicted risks with them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import nan
from typing import ClassVar, Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.metrics.targets import Target, rounded
from reportgen.results.scores import Scores, TargetKind
from reportgen.table import Rows


@dataclass(frozen=True, eq=False, kw_only=True)
class SurvivalTarget(Target):
    """`values` are the times. A higher prediction is a higher hazard."""

    events: Bools
    strata: Ints  # only rows of one stratum are compared

    kind: ClassVar[TargetKind] = "survival"
    metrics: ClassVar[tuple[str, ...]] = ("concordance",)

    def take(self, rows: Rows) -> Self:
        return replace(super().take(rows), events=self.events[rows], strata=self.strata[rows])

    def score(self, predictions: Floats) -> Scores:
        """Harrell's C: of the pairs whose order in time is known, the share in which the higher risk came first."""
        if len(self) == 0:
            return Scores(0)
        concordant, comparable = self._pairs(predictions)
        total = comparable.sum()
        return Scores(len(self), concordance=float(concordant.sum() / total) if total else nan)

    def losses(self, metric: str, predictions: Floats) -> Floats:
        concordance, influence = self._influence(predictions)
        return 1 - concordance - len(self) * influence

    def concordance(self, predictions: Floats, clusters: Ints | None = None) -> tuple[float, float]:
        """With its standard error, as R's `concordance` gives them."""
        concordance, influence = self._influence(predictions)
        return concordance, float(np.linalg.norm(influence if clusters is None else np.bincount(clusters, influence)))

    @np.errstate(invalid="ignore", divide="ignore")
    def _influence(self, predictions: Floats) -> tuple[float, Floats]:
        """The concordance, and each row's influence on it (the infinitesimal jackknife)."""
        concordant, comparable = np.add(self._pairs(predictions), self._pairs(predictions, as_later=True))
        concordance = float(concordant.sum() / comparable.sum())
        return concordance, (concordant - concordance * comparable) / (comparable.sum() / 2)

    def baseline(self, means: Floats) -> Scores:
        return Scores(len(self), concordance=0.5)

    @np.errstate(divide="ignore")  # an infinite slope gives risks of 0
    def _pairs(self, predictions: Floats, as_later: bool = False) -> tuple[Floats, Floats]:
        """For each row, the concordant and the comparable pairs in which it is the earlier one, or the later one.

        Equal risks count half. A row that is censored at the time of an event outlived it.
        """
        turn = -1 if as_later else 1
        risks = _ranks(turn * rounded(np.log(predictions)), self.strata)
        moments = _ranks(-turn * (2 * _ranks(self.values) + ~self.events), self.strata)
        order = np.argsort(moments)
        events = order[self.events[order]]
        rows, partners = (order, events) if as_later else (events, order)
        ends = np.searchsorted(moments[partners], moments[rows])
        # The partners in earlier strata all come first and all rank lower, so they are simply taken off.
        starts = np.searchsorted(self.strata[partners], self.strata[rows])
        concordant, comparable = np.zeros((2, len(self)))
        concordant[rows], comparable[rows] = _count_lower(risks[partners], ends, risks[rows]) - starts, ends - starts
        return concordant, comparable


def _ranks(values: Floats | Ints, strata: Ints | None = None) -> Ints:
    """Dense ranks from 0, by stratum and then by value."""
    ranks = np.unique(values, return_inverse=True)[1]
    return _ranks(strata * len(ranks) + ranks) if strata is not None and strata.any() else ranks


def _count_lower(ranks: Ints, ends: Ints, limits: Ints) -> Floats:
    """For each i, how many of ranks[:ends[i]] are below limits[i], with those equal to it as halves.

    As in a wavelet matrix, the ranks are split by one bit after another, from the highest. Each i follows the range,
    from `starts` to `ends`, of those that have agreed with its limit so far.
    """
    starts, counts = np.zeros_like(ends), np.zeros_like(ends)
    for bit in reversed(range(int(max(ranks.max(initial=0), limits.max(initial=0))).bit_length())):
        low, above = (ranks >> bit) & 1 == 0, (limits >> bit) & 1 == 1
        lows = np.r_[0, np.cumsum(low)]  # before each position
        first, last = lows[starts], lows[ends]
        counts += above * (last - first)
        starts, ends = np.where(above, lows[-1] + starts - first, first), np.where(above, lows[-1] + ends - last, last)
        ranks = np.concatenate([ranks[low], ranks[~low]])
    return np.asarray(counts + (ends - starts) / 2)
