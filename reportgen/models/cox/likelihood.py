"""Cox's partial likelihood with Efron's (1977) ties, by running sums over the risk sets.

The k-th of d events at one time has a risk set in which those d rows count for 1 - k/d each.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.errors import InputError
from reportgen.metrics.survival import SurvivalTarget

_ITERATIONS, _TOLERANCE = 30, 1e-9
_MODERATE_SLOPE = 8  # over a column's whole range


class RiskSets:
    """Rows in `order`: by stratum, and the latest first. A moment is one time in one stratum."""

    def __init__(self, target: SurvivalTarget) -> None:
        self.order = np.lexsort((-target.values, target.strata))
        times, self.strata = target.values[self.order], target.strata[self.order]
        self.events = np.flatnonzero(target.events[self.order])
        self.event_times = times[self.events]
        opens = np.r_[True, (np.diff(times) != 0) | (np.diff(self.strata) != 0)]
        self.moment = np.cumsum(opens) - 1
        self._starts = np.flatnonzero(opens)
        _, self._first_tied, self._tie, self._ties = np.unique(
            self.moment[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self.gone = ((np.arange(len(self.events)) - self._first_tied[self._tie]) / self._ties[self._tie])[:, None]
        # Strata of one size are summed together, so that thousands of matched pairs need no loop.
        _, firsts, sizes = np.unique(self.strata[opens], return_index=True, return_counts=True)
        self._blocks = [firsts[sizes == size, None] + np.arange(size) for size in np.unique(sizes)]

    def totals(self, values: Floats) -> Floats:
        """From (rows, k) to (events, k): the sum over each event's risk set."""
        running = self._running(np.add.reduceat(values, self._starts), 1)
        return np.asarray(running[self.moment[self.events]] - self.gone * self._over_ties(values[self.events]))

    def exposure(self, values: Floats) -> Floats:
        """From (events, k) to (rows, k): the sum over the events for which each row was at risk."""
        by_moment = np.zeros((len(self._starts), values.shape[1]))
        by_moment[self.moment[self.events]] = self._over_ties(values)
        sums = self._running(by_moment, -1)[self.moment]
        sums[self.events] -= self._over_ties(self.gone * values)
        return np.asarray(sums)

    def tied_mean(self, values: Floats) -> Floats:
        return self._over_ties(values) / self._ties[self._tie, None]

    def _over_ties(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self._first_tied)[self._tie])

    def _running(self, values: Floats, direction: int) -> Floats:
        sums = np.empty_like(values)
        for block in self._blocks:
            sums[block[:, ::direction]] = values[block[:, ::direction]].cumsum(axis=1)
        return np.asarray(sums)


class PartialLikelihood:
    """At one value of the slopes. `x`, (rows, slopes), and `offset`, (rows,), are in the risk sets' order."""

    def __init__(self, sets: RiskSets, x: Floats, offset: Floats, slopes: Floats) -> None:
        self.sets, self.x, self.offset, self.slopes = sets, x, offset, slopes
        linear = x @ slopes + offset
        linear -= linear.max()
        self._risks = np.exp(linear)[:, None]
        self._totals = sets.totals(self._risks)
        self.value = float(linear[sets.events].sum() - np.log(self._totals).sum())

    def at(self, slopes: Floats) -> PartialLikelihood:
        return PartialLikelihood(self.sets, self.x, self.offset, slopes)

    @cached_property
    def _means(self) -> Floats:
        return self.sets.totals(self._risks * self.x) / self._totals

    @cached_property
    def schoenfeld(self) -> Floats:
        """(events, slopes): each event's predictors less those expected of its risk set. They sum to the score."""
        return self.x[self.sets.events] - self.sets.tied_mean(self._means)

    @cached_property
    def information(self) -> Floats:
        return self.weighted_information(np.ones(len(self.sets.events)))

    @cached_property
    def score(self) -> Floats:
        return self.martingale_residuals() @ self.x

    @cached_property
    def step(self) -> Floats:
        return np.asarray(np.linalg.solve(self.information, self.score), dtype=np.float64)

    def weighted_information(self, weights: Floats) -> Floats:
        """The sum over events of a weight, (events,), times the predictors' covariance in the risk set."""
        expected = self._risks * self.sets.exposure(weights[:, None] / self._totals)
        return (expected * self.x).T @ self.x - (weights[:, None] * self._means).T @ self._means

    def martingale_residuals(self) -> Floats:
        """(rows,): each row's events less the number expected of it."""
        residuals = -(self._risks * self.sets.exposure(1 / self._totals))[:, 0]
        residuals[self.sets.events] += 1
        return residuals

    def score_residuals(self) -> Floats:
        """(rows, slopes): each row's part in the score (Lin and Wei, 1989)."""
        exposure = self.sets.exposure
        residuals = self._risks * (exposure(self._means / self._totals) - self.x * exposure(1 / self._totals))
        residuals[self.sets.events] += self.schoenfeld
        return residuals


@np.errstate(all="ignore")
def maximize(start: PartialLikelihood) -> PartialLikelihood:
    """Newton's method, halving any step that lowers the likelihood."""
    best, share = start, 1.0
    try:
        for _ in range(_ITERATIONS):
            trial = best.at(best.slopes + share * best.step)
            if abs(trial.value - best.value) <= _TOLERANCE * abs(best.value):
                np.linalg.cholesky(trial.information)  # a maximum, and not a likelihood gone flat
                return trial
            if np.isfinite(trial.value) and trial.value > best.value:
                best, share = trial, 1.0
            else:
                share /= 2
    except np.linalg.LinAlgError:
        pass
    raise InputError(
        "did not converge: its terms can put the events in their exact order, or nearly so. "
        "Use fewer terms, merge rare levels, or leave out a predictor that is made from the time."
    )


@np.errstate(all="ignore")
def maximum_within(best: PartialLikelihood, kept: Bools) -> float:
    """The highest log likelihood with only these slopes.

    The information is most of a step's cost, so that of `best` serves for as long as the steps shrink quickly.
    """
    # Large slopes may only offset one another, and then are a poor start without their partners.
    moderate = np.abs(best.slopes).max() < _MODERATE_SLOPE
    start, information = best.slopes * kept * moderate, best.information[np.ix_(kept, kept)]
    slopes, gains = start.copy(), [np.inf]
    while moderate:
        trial = best.at(slopes)
        step = np.linalg.solve(information, trial.score[kept])
        gains.append(float(step @ trial.score[kept]) / 2)
        if gains[-1] <= 1e-13 * abs(best.value):
            return trial.value + gains[-1]
        if not gains[-1] < gains[-2] / 4:
            break
        slopes[kept] += step
    return maximize(PartialLikelihood(best.sets, best.x[:, kept], best.offset, start[kept])).value
