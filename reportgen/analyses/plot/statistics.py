"""The numbers behind the marks, as ggplot2 computes them. Arrays have the shape (rows,) unless stated."""

from __future__ import annotations

import math

import numpy as np

from reportgen import tails
from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.histograms import histogram
from reportgen.spec.keys.plot import ErrorBars, PlotSpec, Side

_MOST_BINS = 200
_EXACT_DENSITY_ROWS = 2000
_SPAN = 0.75


def sums(groups: Ints, values: Floats, count: int = 0) -> Floats:
    """Within each of at least `count` groups."""
    return np.asarray(np.bincount(groups, values, count), dtype=float)


def bin_edges(values: Floats, plot: PlotSpec) -> Floats:
    low, high = values.min(), values.max()
    if plot.binwidth:
        if (high - low) / plot.binwidth > _MOST_BINS:
            problem = f"is too narrow for values from {low:g} to {high:g}: the limit is {_MOST_BINS} bins."
            raise InputError(f"{problem} Widen it.", ("plot", "binwidth"))
        first, last = (math.floor(end / plot.binwidth + 1e-9) for end in (low, high))
        return plot.binwidth * np.arange(first, last + 2, dtype=float)
    return np.linspace(low, high, plot.bins + 1) if plot.bins and high > low else histogram(values).edges


def bin_numbers(values: Floats, edges: Floats, closed: Side) -> Ints:
    """A value on an edge belongs to the bin that is `closed` there. The outermost edges are both included."""
    nudged = values + (1e-9 if closed == "left" else -1e-9) * (edges[1] - edges[0])
    return np.asarray(np.digitize(nudged, edges[1:-1]))


def density(values: Floats, weights: Floats, grid: Floats) -> Floats:
    """A normal kernel with the bandwidth of R's `bw.nrd0`, which takes no account of weights."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(ddof=1), (upper - lower) / 1.34) or values.std(ddof=1)
    width = 0.9 * spread * len(values) ** -0.2
    if len(values) > _EXACT_DENSITY_ROWS:  # rows far closer together than the kernel is wide act as one
        cells = np.unique(np.round(16 * (values - lower) / width), return_inverse=True)[1]
        totals = sums(cells, weights)
        values, weights = sums(cells, weights * values) / totals, totals
    heights = [tails.normal_density((at - values) / width) @ weights for at in grid]
    return np.asarray(np.array(heights) / (width * weights.sum()))


def margin(values: Floats, error_bars: ErrorBars, confidence: float) -> float:
    """Half the length of a mean's bar."""
    if len(values) < 2:
        return math.nan
    sd = float(values.std(ddof=1))
    error = sd / math.sqrt(len(values))
    return {"sd": sd, "se": error, "ci": error * tails.critical(confidence, len(values) - 1)}[error_bars]


def correlation(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else math.nan


def loess(x: Floats, y: Floats, weights: Floats, grid: Floats, confidence: float) -> Floats:
    """Local parabolas with tricube weights (Cleveland and Grosse, 1991): the fit and its limits, (3, grid).

    This is R's `loess` with `surface = "direct"` and `statistics = "exact"`.
    """
    residual = np.eye(len(x)) - _local_weights(x, weights, x)
    squares = residual @ residual.T
    first, second = squares.trace(), np.square(squares).sum()
    variance = weights @ np.square(residual @ y) / first
    operator = _local_weights(x, weights, grid)
    half = tails.critical(confidence, first**2 / second) * np.sqrt(variance * (np.square(operator) @ (1 / weights)))
    return np.asarray(operator @ y + np.outer([0, -1, 1], half))


def _local_weights(x: Floats, weights: Floats, at: Floats) -> Floats:
    """The matrix, (at, rows), that takes y to the fit at these places."""
    offsets = x - at[:, None]
    neighbours = math.floor(_SPAN * len(x))
    reach = np.partition(np.abs(offsets), neighbours - 1, axis=1)[:, neighbours - 1, None]
    offsets /= np.maximum(reach, 1e-9 * np.ptp(x))
    roots = np.sqrt(weights * (1 - np.minimum(np.abs(offsets), 1) ** 3) ** 3)
    design = np.stack([roots, roots * offsets, roots * offsets**2], axis=2)
    return np.asarray(np.linalg.pinv(design, rcond=1e-10)[:, 0] * roots)
