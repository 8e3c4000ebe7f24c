"""One panel for one variable, or for the outcome against one predictor."""

from __future__ import annotations

import numpy as np

from reportgen.document.plots import Axis, Bars, Ink, Panel, Points, Segments, turned
from reportgen.document.text import plain
from reportgen.report.context import Context
from reportgen.results.exploration import Boxes, Descriptives, Histogram, Relation, Scatter, Shares

_SETS = ("Training", "Validation", "Test")
_HALF_BOX = 0.3
_UPRIGHT_LETTERS = 20  # level names longer than this in all are listed down the side


def histogram_bars(histogram: Histogram, ink: Ink = "data") -> Bars:
    edges, heights = histogram.edges, histogram.heights
    return Bars(edges[:-1], np.zeros(len(heights)), ink, x_end=edges[1:], y_end=heights)


def histogram_panel(context: Context, numbers: Descriptives) -> Panel:
    return Panel(context.axis(numbers.name), Axis("Rows", "integer"), (histogram_bars(numbers.histogram),))


def relation_panel(context: Context, relation: Relation) -> Panel:
    outcome = _outcome_axis(context)
    if isinstance(relation, Scatter):
        return Panel(context.axis(relation.name), outcome, _by_set(relation))
    layers = _boxes(relation) if isinstance(relation, Boxes) else _shares(relation)
    if not relation.levels:
        return Panel(context.axis(relation.name), outcome, layers)
    variable, shown = context.variable(relation.name), len(relation.levels)
    label = context.axis_label(relation.name)
    if relation.omitted:
        label = plain(context.say("data.commonest", name=label, shown=shown, total=shown + relation.omitted))
    levels = Axis(label, categories=tuple(variable.level_label(level) for level in relation.levels))
    if shown * max(map(len, levels.categories)) <= _UPRIGHT_LETTERS:
        return Panel(levels, outcome, layers)
    return Panel(outcome, levels, tuple(map(turned, layers)))


def _outcome_axis(context: Context) -> Axis:
    exploration, response = context.analysis.exploration, context.analysis.data.response
    if exploration.outcome == "number":
        return context.axis(response)
    shares = [relation for relation in exploration.relations if isinstance(relation, Shares)]
    limits = (min(s.low.min() for s in shares), max(s.high.max() for s in shares)) if shares else None
    return Axis(plain(context.say("data.share_axis", event=event_label(context))), "percent", limits=limits)


def event_label(context: Context) -> str | None:
    event = context.analysis.exploration.event
    return event and context.variable(context.analysis.data.response).level_label(event)


def _by_set(scatter: Scatter) -> tuple[Points, ...]:
    if scatter.sets is None:
        return (Points(scatter.x, scatter.y),)
    members = [(name, rows) for index, name in enumerate(_SETS) if (rows := scatter.sets == index).any()]
    return tuple(Points(scatter.x[rows], scatter.y[rows], ink, name) for ink, (name, rows) in enumerate(members))


def _boxes(boxes: Boxes) -> tuple[Points | Segments | Bars, ...]:
    low, lower, median, upper, high = boxes.five.T
    at = np.arange(len(low), dtype=float)
    left, right, join = at - _HALF_BOX, at + _HALF_BOX, np.concatenate
    return (
        Bars(left, lower, x_end=right, y_end=upper),
        Segments(
            join([at, at, left]),
            join([low, upper, median]),
            x_end=join([at, at, right]),
            y_end=join([lower, high, median]),
        ),
        Points(boxes.outlier_levels.astype(float), boxes.outliers),
    )


def _shares(shares: Shares) -> tuple[Points | Segments | Bars, ...]:
    bars = Segments(shares.x, shares.low, x_end=shares.x, y_end=shares.high)
    return bars, Points(shares.x, shares.share, prominent=True)
