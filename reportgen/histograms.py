"""Histograms whose bins start and end on round numbers."""

from __future__ import annotations

import math

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.exploration import Histogram

_MOST_BINS = 30


def histogram(values: Floats, total: float | None = None) -> Histogram:
    """Counts of finite values; scaled to sum to `total` where the values are a sample."""
    values = values[np.isfinite(values)]
    edges = _edges(values) if len(values) else np.array([0.0, 1.0])
    # A value on an edge belongs to the bin above, whichever way rounding has moved it.
    bins = ((values - edges[0]) / (edges[1] - edges[0]) + 1e-9).astype(int).clip(0, len(edges) - 2)
    counts = np.bincount(bins, minlength=len(edges) - 1).astype(float)
    return Histogram(edges, counts * total / max(len(values), 1) if total else counts)


def _edges(values: Floats) -> Floats:
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-12 * abs(high):
        half = max(0.5, 0.01 * abs(high))
        return np.array([low - half, high + half])
    wanted = (high - low) / min(2 * len(values) ** (1 / 3) + 1, _MOST_BINS)
    power = 10.0 ** math.floor(math.log10(wanted))
    step = min((power * size for size in (1, 2, 5, 10)), key=lambda size: abs(math.log(size / wanted)))
    if high - low <= _MOST_BINS and step <= 2 and np.array_equal(values, np.round(values)):
        return np.arange(low - 0.5, high + 1)  # a bar for each whole number
    return step * np.arange(math.floor(low / step + 1e-9), math.floor(high / step + 1e-9) + 2, dtype=float)
