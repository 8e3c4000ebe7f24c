"""Duan's smearing: the mean of a transformed response, as the average of its inverse over the residuals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.transforms import Transform

MOST_RESIDUALS = 2048
MOST_POINTS = 2048


@dataclass(frozen=True, eq=False)
class Smearing:
    transform: Transform
    residuals: Floats
    shares: Floats

    @classmethod
    def of(cls, transform: Transform, residuals: Floats, weights: Floats) -> Smearing:
        """From each fitted row's residual and weight. Very many residuals are binned (Duan, 1983)."""
        shares = weights / weights.sum()
        if transform.steps[0][0] == "log" and Transform(transform.steps[1:], transform.inner).linear:
            # Under a log the average is a constant factor, so one residual can stand for them all.
            rate = np.log(transform.base)
            return cls(transform, np.log([shares @ np.exp(rate * residuals)]) / rate, np.ones(1))
        if len(residuals) > MOST_RESIDUALS:
            totals, _ = np.histogram(residuals, MOST_RESIDUALS, weights=shares * residuals)
            shares, _ = np.histogram(residuals, MOST_RESIDUALS, weights=shares)
            residuals, shares = totals[shares > 0] / shares[shares > 0], shares[shares > 0]
        return cls(transform, residuals, shares)

    def mean(self, fitted: Floats) -> Floats:
        known = fitted[np.isfinite(fitted)]
        if len(self.residuals) == 1 or len(known) <= MOST_POINTS:
            return self._average(fitted)
        grid = np.linspace(known.min(), known.max(), MOST_POINTS)
        means: Floats = np.interp(fitted, grid, self._average(grid))
        return means

    def _average(self, fitted: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.transform.inverse(fitted[..., None] + self.residuals) @ self.shares
