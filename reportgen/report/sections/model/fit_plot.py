"""The fit of a model with one predictor, drawn over the data."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.blocks import Figure
from reportgen.document.plots import Labels, Layer, Line, Plot, Points
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import failed, uneven, withheld
from reportgen.report.sections.data.panels import is_discrete, jittered
from reportgen.report.sections.model.panels import (
    effect_panel,
    estimate_layers,
    per_exposure,
    points_beyond,
    side_by_side,
)
from reportgen.results.effects import Effect, Trace, View

_UNBOUNDED = 0.999  # the width of a probability's interval, where its estimate has run off
_NAMED_ROWS = 3


def fit_figure(words: Phrases, effect: Effect) -> Figure:
    assert effect.view is not None
    view = per_exposure(words, effect.view)
    trace = view.traces[0]
    doubted = uneven(words.context) or any(failed(words.context, c) for c in ("non_constant_variance", "non_normality"))
    if (
        doubted or words.model.quoted.std_errors != "classical"
    ):  # the band rests on one normal spread, however many the rows
        trace = replace(trace, prediction_limits=None)
    if withheld(words.context, effect) and view.groups and words.binary:
        trace = replace(trace, low=np.where(trace.high - trace.low > _UNBOUNDED, np.nan, trace.low))
    x = side_by_side(trace.rows_x, 0.4) if view.groups else jittered(trace.rows_x)
    y, held = trace.rows_y, trace.held_out
    if is_discrete(trace.rows_x) and not view.groups:  # a lattice would hide how many rows lie at each point
        y = jittered(y[::-1])[::-1]
    layers: list[Layer] = []
    if held is None:
        layers.append(Points(x, y, "muted" if view.groups else "data"))
    else:
        layers += [Points(x[~held], y[~held], "muted", "Training rows"), Points(x[held], y[held], 1, "Held-out rows")]
    layers += estimate_layers(view, trace, "fit", None if held is None else "Fit")
    for limit in trace.prediction_limits or ():
        layers.append(Line(trace.x, limit, "fit", dashed=True))
    layers += _influential(words, trace, x, y)
    panel, name = effect_panel(words, effect, view, layers), words.label(effect.column)
    if panel.y.scale != "log" and not panel.y.categories and (limits := _limits(words, view)):
        panel = replace(panel, y=replace(panel.y, limits=limits))
    points = {"name": name, "counted": words.context.analysis.exploration.cases, "jittered": is_discrete(trace.rows_x)}
    return words.context.figure(
        "fit",
        Plot((panel,), row_height=2.4),
        "plots.fit",
        points=words.context.prose.markup(f"plots.{_points(view, trace)}", drawn=len(x), rows=view.rows, **points),
        level_of=words.subject(),
        outcome=words.subject() if words.binary or words.found.exposure else words.response.label,
        beyond=points_beyond([panel]),
        name=name,
        view=view,
        training=words.found.training_only,
        refit=words.context.analysis.refit is not None,
        predictions=trace.prediction_limits is not None,
        kind=words.interval_kind(from_table=False),
    )


def _influential(words: Phrases, trace: Trace, x: Floats, y: Floats) -> list[Layer]:
    """The rows that page one names are named in its figure too."""
    found = words.model.diagnostics
    if not (found and failed(words.context, "influential_rows")) or trace.pooled or trace.row_numbers is None:
        return []
    names = {row.row: row.name for row in found.influential_rows[:_NAMED_ROWS]}
    places = np.flatnonzero(np.isin(trace.row_numbers, list(names)) & np.isfinite(x + y))
    texts = tuple(names[number] for number in trace.row_numbers[places].tolist())
    return [Labels(x[places], y[places], texts=texts, among=(x, y))] if texts else []


def _points(view: View, trace: Trace) -> str:
    """The passage that says what the points of the fit's figure are."""
    if trace.pooled:
        return "no_points" if view.groups else "pooled_points"
    if len(trace.rows_x) < view.rows:
        return "sampled_points"
    return "jittered_points" if view.groups or is_discrete(trace.rows_x) else "no_points"


def _limits(words: Phrases, view: View) -> tuple[float, float] | None:
    trace = view.traces[0]
    if words.found.exposure and len(trace.rows_y):
        # A row of little exposure can have an enormous rate, which must not flatten the rest.
        top = max(
            2 * float(np.nanmax(trace.fit)), float(np.nanmax(trace.high)), float(np.nanquantile(trace.rows_y, 0.9))
        )
        if np.nanmax(trace.rows_y) > 2 * top:
            return -0.04 * top, 1.1 * top
    return None if view.groups or words.binary else _window(trace)


def _window(trace: Trace) -> tuple[float, float] | None:
    """A polynomial that runs away past its training rows must not flatten the data."""
    seen = trace.rows_y[np.isfinite(trace.rows_y)]
    room = 0.5 * float(np.ptp(seen)) if len(seen) else 0.0
    widths = np.subtract(*(trace.prediction_limits or (trace.low, trace.high)))
    if np.isfinite(widths).any():  # on few rows the intervals are wide everywhere, and must still be seen
        room = max(room, float(np.nanmin(np.abs(widths))))
    lines = np.concatenate([trace.low, trace.high, trace.fit, *(trace.prediction_limits or ())])
    if not room or not ((lines < seen.min() - room) | (lines > seen.max() + room)).any():
        return None
    known = lines[~np.isnan(lines)]
    low, high = np.clip(
        [min(known.min(), seen.min()), max(known.max(), seen.max())], seen.min() - room, seen.max() + room
    )
    return float(low - 0.08 * room), float(high + 0.08 * room)
