"""What the plots of a model's predictions share: their axes, their layers and their limits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.plots import Axis, Band, Ink, Layer, Line, Mark, Panel, Points, Segments, turned
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.prose import unmarked
from reportgen.report.quantities import setting_text
from reportgen.results.effects import Effect, Trace, View

_UPRIGHT_GROUPS, _UPRIGHT_LETTERS = 6, 32  # with more, the names go down the side
_MOST_UPRIGHT = 10  # even of single letters
_BANDED_TRACES = 3
_STRAYS = 0.005  # of the points, at each end
_GOLDEN = 0.6180339887


def is_tall(words: Phrases, effect: Effect) -> bool:
    groups = effect.view.groups if effect.view else ()
    letters = (len(setting_text(words.context, group)) + 1 for group in groups)
    return len(groups) > _MOST_UPRIGHT or (len(groups) > _UPRIGHT_GROUPS and sum(letters) > _UPRIGHT_LETTERS)


def _draws_zeros(words: Phrases) -> bool:
    found = words.found
    traces = [trace for effect in found.effects if effect.view for trace in effect.view.traces]
    return any((trace.rows_y <= 0).any() for trace in traces) or (found.over_data and not found.exposure)


def response_axis(words: Phrases) -> Axis:
    if words.binary:
        return Axis("Probability", "percent")
    # Equal ratios look equal on a log axis, but counts of zero cannot be drawn on one.
    logged = words.found.scale == "ratio" and (words.model.link == "identity" or not _draws_zeros(words))
    scale: Literal["log", "linear"] = "log" if logged or words.model.ratio == "hazard" else "linear"
    if words.found.exposure:
        return Axis(f"{words.response_title()} per {unmarked(words.exposure())}", scale)
    return Axis(words.response_title() + (f" ({words.response.unit})" if words.response.unit else ""), scale)


def per_exposure(words: Phrases, view: View) -> View:
    per = words.per
    traces = (
        replace(t, fit=t.fit * per, low=t.low * per, high=t.high * per, rows_y=t.rows_y * per) for t in view.traces
    )
    return replace(view, traces=tuple(traces))


def effect_panel(words: Phrases, effect: Effect, view: View, layers: list[Layer]) -> Panel:
    context, column = words.context, effect.column
    if view.groups:
        x = Axis(context.heading(column), categories=tuple(setting_text(context, group) for group in view.groups))
    elif context.variable(column).kind == "date":
        x = Axis(context.heading(column), "date")
    else:
        x = Axis(context.axis_label(column), "log" if view.logged else "linear")
    if is_tall(words, effect):
        return Panel(response_axis(words), x, tuple(map(turned, layers)))
    return Panel(x, response_axis(words), tuple(layers))


def estimate_layers(
    view: View, trace: Trace, ink: Ink, label: str | None, shift: float = 0, joined: bool = True
) -> list[Layer]:
    if view.groups:
        x = trace.x + shift
        # Lines that are not parallel are how an interaction is seen.
        lines: list[Layer] = [Line(x, trace.fit, ink)] if joined and view.traces[1:] and len(x) <= _MOST_UPRIGHT else []
        return [*lines, Segments(x, trace.low, ink, x_end=x, y_end=trace.high), Points(x, trace.fit, ink, label, True)]
    line = Line(trace.x, trace.fit, ink, label, prominent=True)
    return [Band(trace.x, trace.low, ink, y_end=trace.high), line] if len(view.traces) <= _BANDED_TRACES else [line]


def points_beyond(panels: Iterable[Panel | None]) -> int:
    """The most points that any one panel's limits leave out."""
    counts = [0]
    for panel in filter(None, panels):
        low, high = panel.y.limits or (-np.inf, np.inf)
        rows = (layer.y for layer in panel.layers if isinstance(layer, Points))
        counts.append(sum(int(np.sum((y < low) | (y > high))) for y in rows))
    return max(counts)


def on_one_scale(panels: list[Panel], columns: int) -> tuple[Panel, ...]:
    """So that a steeper line is a stronger association. Stray rows may fall outside, but no estimate does."""
    upright = [panel for panel in panels if not panel.y.categories]
    marks = [layer for panel in upright for layer in panel.layers if isinstance(layer, Mark)]
    ends = [getattr(mark, "y_end", mark.y) for mark in marks if not isinstance(mark, Points) or mark.prominent]
    ends += [mark.y for mark in marks if not isinstance(mark, Points)]
    logged = any(panel.y.scale == "log" for panel in upright)
    estimates, everything = (_extent(arrays, logged) for arrays in (ends, [*ends, *(mark.y for mark in marks)]))
    if len(upright) < 2 or not estimates[0] < estimates[1]:
        return tuple(panels)
    room = estimates[1] - estimates[0]
    bulk = _extent([mark.y for mark in marks], logged, _STRAYS)
    low = min(max(everything[0], estimates[0] - room), bulk[0])
    high = max(min(everything[1], estimates[1] + room), bulk[1])
    limits = (low - 0.04 * (high - low), high + 0.04 * (high - low))
    if logged:
        limits = (float(np.exp(limits[0])), float(np.exp(limits[1])))
    shared = []
    for place, panel in enumerate(panels):
        labelled_beside = place % columns and panels[place - 1] in upright
        y = replace(panel.y, limits=limits, label="" if labelled_beside else panel.y.label)
        shared.append(replace(panel, y=y) if panel in upright else panel)
    return tuple(shared)


def _extent(arrays: list[Floats], logged: bool, trim: float = 0) -> tuple[float, float]:
    values = np.concatenate([np.empty(0), *arrays])
    values = np.log(values[values > 0]) if logged else values
    values = values[np.isfinite(values)]
    low, high = np.quantile(values, [trim, 1 - trim], method="nearest") if len(values) else (np.inf, -np.inf)
    return float(low), float(high)


def side_by_side(x: Floats, width: float) -> Floats:
    """Rows of one value side by side, the same way every time."""
    return x + width * ((np.arange(len(x)) * _GOLDEN) % 1 - 0.5)
