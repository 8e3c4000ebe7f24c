"""The trend lines and densities that residual plots carry, each from a bounded sample."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.common import Curve
from reportgen.tails import normal_density

_SPAN, _GAP = 0.7, 0.03
_EXTRAPOLATED = 4.0  # SDs of the rows that a local line rests on
_TREND_ROWS, _TREND_POINTS, _GROUPS = 15, 30, 8
_DENSITY_POINTS = 100


def trend(x: Floats, y: Floats) -> Curve | None:
    """Local straight lines with tricube weights, or group means where x takes only a few values."""
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    if len(x) < _TREND_ROWS or not np.ptp(x) > 1e-9 * np.abs(x).max():
        return None
    groups = np.unique(np.round((x - x.min()) / np.ptp(x), 7), return_inverse=True)[1]
    if groups.max() < _GROUPS:
        counts = np.bincount(groups)
        return Curve(np.bincount(groups, x) / counts, np.bincount(groups, y) / counts)
    # A line through the last row or two would follow them, and not the data.
    ends = np.quantile(x, [0.005, 0.995], method="nearest")
    grid = np.linspace(ends[0], ends[1], _TREND_POINTS)
    grid = grid[np.abs(x - grid[:, None]).min(axis=1) <= _GAP * np.ptp(x)]  # a line across a gap would run wild
    offsets = (x - grid[:, None]) / np.ptp(x)
    reach = np.maximum(1.001 * np.quantile(np.abs(offsets), _SPAN, axis=1, keepdims=True), 1e-9)
    closeness = np.minimum(np.abs(offsets) / reach, 1)
    weights = 1 - closeness * closeness * closeness
    weights *= weights * weights
    weights /= weights.sum(axis=1, keepdims=True)
    centre = np.sum(weights * offsets, axis=1, keepdims=True)
    tilted = weights * (offsets - centre)
    slopes = (tilted @ y) / np.maximum(np.sum(tilted * offsets, axis=1), 1e-9)
    # At a lone row far from a tight clump, the clump's slope would be carried across the gap.
    spread = np.sqrt(np.sum(weights * (offsets - centre) ** 2, axis=1))
    supported = np.abs(centre[:, 0]) <= _EXTRAPOLATED * spread
    if supported.sum() < 2:
        return None
    return Curve(grid[supported], (weights @ y - slopes * centre[:, 0])[supported])


def density(values: Floats, low: float, high: float) -> Curve:
    """A normal kernel, with Silverman's bandwidth as in R's `density`."""
    quartiles = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(ddof=1), (quartiles[1] - quartiles[0]) / 1.34) or values.std(ddof=1)
    grid = np.linspace(low, high, _DENSITY_POINTS)
    width = max(0.9 * spread * len(values) ** -0.2, grid[1] - grid[0])
    return Curve(grid, normal_density((grid[:, None] - values) / width).mean(axis=1) / width)
