"""Round numbers that suit a variable: the step of a slope, the values at which to state it, and the grid of a curve."""

from __future__ import annotations

import math

import numpy as np

from reportgen.arrays import Floats
from reportgen.sampling import even_rows

_DAYS = (365.25, 30.0, 7.0, 1.0)
FEW_VALUES = 12
_TRACED = 5  # between fewer values, a curve is only a guess


def round_to(values: Floats, step: float) -> Floats:
    return np.array([float(f"{value:.15g}") + 0.0 for value in np.round(values / step) * step])


def _power_below(size: float, values: Floats) -> float:
    """The largest power of ten up to `size`, and no fraction for a variable that has none."""
    power = 10.0 ** math.floor(math.log10(size)) if size > 0 else 1.0
    return max(power, 1.0) if (values == np.round(values)).all() else power


def additive_step(values: Floats, date: bool) -> float:
    """A round step of about one standard deviation or less."""
    if date:
        return next((days for days in _DAYS if 2 * days <= np.ptp(values)), 1.0)
    low, high = np.quantile(values, [0.02, 0.98])
    # A few far values should not set the step for the rest.
    step = _power_below(1.5 * float(np.clip(values, low, high).std() or values.std()), values)
    return 1.0 if step < 1 and high - low >= 1.5 else step  # the table's own step, where the data span it


def multiplier(values: Floats) -> float:
    """A doubling where the data span several, else 10% or 1%."""
    low, high = np.quantile(values, [0.025, 0.975])
    return 2.0 if high >= 4 * low else 1.1 if high >= 1.2 * low else 1.01


def step_start(values: Floats, step: float) -> float:
    """A round value from which one step passes the median, and stays within the data if it can."""
    middle, low, high = float(np.median(values)), float(values.min()), float(values.max())
    start = float(round_to(np.array([math.floor(middle / step) * step]), step)[0])
    if low <= start and start + step <= high:
        return start
    near = float(round_to(np.array([middle - step / 2]), _power_below(step / 10, values))[0])
    return max(low, min(near, high - step))


def multiplier_start(values: Floats, factor: float) -> float:
    start = float(np.median(values)) / math.sqrt(factor)
    return max(float(values.min()), float(f"{start:.{2 if factor > 1.05 else 3}g}"))


def stated_values(values: Floats, allowed: Floats, count: int, observed_only: bool) -> Floats:
    """The quartiles, with the median if three are wanted: rounded, and kept within the `allowed` values."""
    low, high = allowed.min(), allowed.max()
    chosen = np.quantile(values, [0.25, 0.5, 0.75] if count > 2 else [0.25, 0.75], method="inverted_cdf")
    chosen = np.clip(chosen, low, high)
    if chosen[0] == chosen[-1]:
        chosen = np.array([low, high])
    if not observed_only and low < high:
        step = _power_below((chosen[-1] - chosen[0]) / 4, values)
        rounded = round_to(chosen, step)
        rounded = round_to(rounded + step * (rounded < low) - step * (rounded > high), step)
        chosen = np.where((low <= rounded) & (rounded <= high), rounded, chosen)
    return np.unique(chosen)


def spaced(values: Floats, most: int) -> Floats:
    """At most so many of the values, evenly through them, with both ends."""
    chosen: Floats = values[even_rows(len(values), most)]
    return chosen


def central(values: Floats, low: float, high: float) -> tuple[float, float]:
    """The range, less an end at which the outer 1% of the values take up more room than the middle 98%."""
    inner, outer = np.quantile(values, [0.01, 0.99]).tolist() if len(values) else (low, high)
    room = (outer - inner) or math.inf
    return inner if inner - low > room else low, outer if high - outer > room else high


def ticks(low: float, high: float) -> Floats:
    """The roundest evenly spaced values of which at least three lie in the range."""
    power = 10.0 ** math.floor(math.log10((high - low) / 3.5))
    step = next(power * times for times in (5, 2, 1) if (high - low) / (power * times) >= 3.49)
    return round_to(np.arange(math.ceil(low / step - 1e-9), high / step + 1e-9, dtype=np.float64) * step, step)


def grid(values: Floats, low: float, high: float, observed_only: bool) -> Floats:
    """Round values from `low` to `high`, closer together where the data are dense."""
    seen = np.unique(values)
    if observed_only or len(seen) < _TRACED:
        return spaced(seen, 200)
    step = _power_below((high - low) / 40, values)
    step *= next(times for times in (1, 2, 5, 10) if (high - low) / (step * times) <= 200)
    points = [np.array([low, high]), round_to(np.arange(low, high, step), step)]
    dense = np.quantile(values, np.linspace(0.02, 0.9, 23))
    if (dense[-1] - dense[0]) < 20 * step:
        points.append(round_to(dense, _power_below((dense[-1] - dense[0]) / 40, values)))
    merged: Floats = np.unique(np.concatenate(points))
    return np.extract((low <= merged) & (merged <= high), merged)
