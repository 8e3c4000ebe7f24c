"""An axis's range, its ticks and their labels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import UTC

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator

from reportgen.arrays import Floats
from reportgen.document.plots import Axis
from reportgen.document.text import superscript

_POWER_WORDS = {6: "millions", 9: "billions", 12: "trillions"}


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool
    ticks: Floats
    labels: tuple[str, ...]
    title: str

    def share(self, values: Floats) -> Floats:
        """Each value's place along the axis, from 0 to 1."""
        return (_stretched(values, self.log) - self.low) / (self.high - self.low)


def scale_for(axis: Axis, values: Floats, most: int, *, downwards: bool = False) -> Scale:
    """A scale that covers the values, with at most about `most` ticks."""
    if axis.categories:
        ends = (-0.6, len(axis.categories) - 0.4)
        low, high = ends[::-1] if downwards else ends
        return Scale(low, high, False, np.arange(len(axis.categories), dtype=float), axis.categories, axis.label)
    log = axis.scale == "log"
    low, high = _range(_stretched(np.array(axis.limits) if axis.limits else values, log), 0.01 if axis.limits else 0.04)
    if axis.from_zero and not (values < 0).any():
        low = 0.0
    if axis.scale == "date":
        return Scale(low, high, False, *_dates(low, high, most), axis.label)
    ticks = _log_ticks(low, high, most) if log else _linear_ticks(low, high, most, axis.scale == "integer")
    if axis.scale == "percent":
        return Scale(low, high, False, ticks, tuple(f"{text}%" for text in _fixed(100 * ticks)), axis.label)
    if log and high - low > 1:
        return Scale(low, high, log, ticks, tuple(map(_log_label, ticks)), axis.label)
    power = _power(ticks)
    factor = _POWER_WORDS.get(power, f"×\u00a010{superscript(power)}")
    title = ", ".join(filter(None, (axis.label, factor if power else "")))
    return Scale(low, high, log, ticks, _fixed(ticks / 10.0**power), title)


def _stretched(values: Floats, log: bool) -> Floats:
    return np.log10(np.where(values > 0, values, np.nan)) if log else np.asarray(values, dtype=float)


def _range(values: Floats, margin: float) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    pad = margin * (high - low)
    if high - low <= 1e-12 * size:  # a single value
        pad = 0.1 * size if size else 1.0
    return low - pad, high + pad


def _linear_ticks(low: float, high: float, most: int, integer: bool = False) -> Floats:
    # matplotlib treats a very short range as empty, so it is given one near 1.
    unit = 1.0 if integer else 10.0 ** math.floor(math.log10(high - low))
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1 if integer else 2)
    ticks = np.asarray(locator.tick_values(low / unit, high / unit)) * unit
    return np.extract((ticks >= low) & (ticks <= high), ticks)


def _log_ticks(low: float, high: float, most: int) -> Floats:
    # Over many decades there is no room for ticks between them.
    for multiples in ((1.0,),) if high - low > most else ((1.0, 2.0, 5.0), (1.0, 3.0), (1.0,)):
        locator = LogLocator(subs=multiples, numticks=most + 2 if len(multiples) == 1 else 999)
        ticks = np.asarray(locator.tick_values(10**low, 10**high))
        ticks = ticks[(ticks >= 10**low) & (ticks <= 10**high)]
        if len(ticks) <= most + 1:
            break
    if len(ticks) >= 3 or high - low > 1:
        return ticks
    return _linear_ticks(10**low, 10**high, most)


def _dates(low: float, high: float, most: int) -> tuple[Floats, tuple[str, ...]]:
    from matplotlib.dates import AutoDateLocator, num2date

    locator = AutoDateLocator(UTC, minticks=2, maxticks=max(most, 6))  # type: ignore[no-untyped-call]
    ticks = np.asarray(locator.tick_values(*num2date([low, high], UTC)))  # type: ignore[no-untyped-call]
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    minutes = np.round(ticks * 1440).astype("int64").astype("datetime64[m]")
    # ISO dates are the same in every locale; the coarsest unit that is exact keeps them short.
    unit = next(u for u in ("Y", "M", "D", "m") if (minutes.astype(f"datetime64[{u}]") == minutes).all())
    return ticks, tuple(str(tick).replace("T", " ") for tick in minutes.astype(f"datetime64[{unit}]"))


def _power(ticks: Floats) -> int:
    """The multiple of three that leaves short labels, or 0 where they are short already."""
    size = float(np.abs(ticks).max(initial=0))
    return 0 if size == 0 or 1e-3 <= size < 2e6 else 3 * math.floor(math.log10(size) / 3 + 1e-9)


def _fixed(ticks: Floats) -> tuple[str, ...]:
    step = float(np.diff(ticks).min()) if len(ticks) > 1 else 1.0
    decimals = max(0, -math.floor(math.log10(step) + 1e-6))
    comma = "," if np.abs(ticks).max(initial=0) >= 3000 else ""  # years take none
    return tuple(f"{round(tick, decimals) + 0.0:{comma}.{decimals}f}".replace("-", "−") for tick in ticks)


def _log_label(tick: float) -> str:
    mantissa, _, power = f"{tick:.0e}".partition("e")
    if -5 <= int(power) < 9:
        return f"{tick:,.{max(0, -int(power))}f}"
    return ("" if mantissa == "1" else f"{mantissa}×") + "10" + superscript(int(power))
