"""One panel for one variable, or for the outcome against one predictor."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.plots import Axis, Bars, Ink, Panel, Points, Segments, turned
from reportgen.document.text import plain
from reportgen.report.context import Context
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.outcomes import outcomes
from reportgen.results.exploration import Boxes, Descriptives, Histogram, Relation, Scatter, Shares

_SETS = ("Training", "Validation", "Test")
_HALF_BOX = 0.3
_MOST_DISCRETE, _REPEATS, _JITTER = 12, 3, 0.2
_UPRIGHT_LETTERS = 20  # level names longer than this in all are listed down the side
_MANY_REPEATS = 30


def axis(context: Context, name: str) -> Axis:
    """On the scale on which the model takes the variable."""
    own = context.axis(name)
    return replace(own, scale="log") if name in context.analysis.exploration.shown.logged else own


def histogram_bars(histogram: Histogram, ink: Ink = "data") -> Bars:
    edges, heights = histogram.edges, histogram.heights
    return Bars(edges[:-1], np.zeros(len(heights)), ink, x_end=edges[1:], y_end=heights)


def histogram_panel(context: Context, numbers: Descriptives) -> Panel:
    counted = "Observations" if context.analysis.exploration.cases else "Rows"
    return Panel(axis(context, numbers.name), Axis(counted, "integer"), (histogram_bars(numbers.histogram),))


def relation_panel(context: Context, relation: Relation) -> Panel:
    outcome = _outcome_axis(context)
    if isinstance(relation, Scatter):
        return Panel(axis(context, relation.name), outcome, _by_set(relation))
    if isinstance(relation, Shares) and (per := _per(context)) > 1:
        relation = replace(relation, share=per * relation.share, low=per * relation.low, high=per * relation.high)
    layers = _boxes(relation) if isinstance(relation, Boxes) else _shares(relation, has_intervals(context))
    if not relation.levels:
        return Panel(axis(context, relation.name), outcome, layers)
    variable, shown = context.variable(relation.name), len(relation.levels)
    label = context.axis_label(relation.name)
    if relation.omitted:
        label = plain(context.say("data.commonest", name=label, shown=shown, total=shown + relation.omitted))
    levels = Axis(label, categories=tuple(variable.level_label(level) for level in relation.levels))
    if shown * max(map(len, levels.categories)) <= _UPRIGHT_LETTERS:
        return Panel(levels, outcome, layers)
    return Panel(outcome, levels, tuple(map(turned, layers)))


def _per(context: Context) -> int:
    """Rates are in the unit that the sentences use."""
    return Phrases(context).per if context.analysis.exploration.shown.outcome == "rate" else 1


def _outcome_axis(context: Context) -> Axis:
    exploration = context.analysis.exploration.shown
    if exploration.outcome == "number":
        return axis(context, exploration.response)
    shares = [relation for relation in exploration.relations if isinstance(relation, Shares)]
    highest = max((one.high.max() for one in shares), default=1.0)
    if exploration.outcome == "rate":
        return Axis(plain(context.say("data.rate_axis")), limits=(0, 1.05 * highest * _per(context)))
    lowest = min((one.low.min() for one in shares), default=0.0)
    return Axis(plain(context.say("data.share_axis", outcomes=outcomes(context))), "percent", limits=(lowest, highest))


def is_discrete(values: Floats) -> bool:
    """Whether so few values occur that points would hide one another."""
    distinct = len(np.unique(values))
    return distinct > 1 and len(values) >= (_REPEATS if distinct <= _MOST_DISCRETE else _MANY_REPEATS) * distinct


def jittered(values: Floats) -> Floats:
    """Discrete values, each moved by a small part of the gap between them. Others are returned as they are."""
    if not is_discrete(values):
        return values
    distinct = np.unique(values)
    gap = np.diff(distinct).min()
    # A positive value stays positive, for a log axis.
    reach = _JITTER * (min(gap, distinct[0]) if distinct[0] > 0 else gap)
    return values + np.random.default_rng(len(distinct)).uniform(-reach, reach, len(values))


def _by_set(scatter: Scatter) -> tuple[Points, ...]:
    # The two axes must not share their noise.
    x, y = jittered(scatter.x), jittered(scatter.y[::-1])[::-1]
    if scatter.sets is None:
        return (Points(x, y),)
    members = [(name, rows) for index, name in enumerate(_SETS) if (rows := scatter.sets == index).any()]
    return tuple(Points(x[rows], y[rows], ink, name) for ink, (name, rows) in enumerate(members))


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


def has_intervals(context: Context) -> bool:
    """Those of observed shares take the cases to be independent, which overdispersion belies."""
    diagnostics = context.analysis.reported.diagnostics
    check = diagnostics.check("overdispersion") if diagnostics else None
    return not (check and check.verdict in ("failed", "handled") and not check.facts["tabulated"])


def _shares(shares: Shares, intervals: bool) -> tuple[Points | Segments | Bars, ...]:
    points = Points(shares.x, shares.share, prominent=True)
    return (Segments(shares.x, shares.low, x_end=shares.x, y_end=shares.high), points) if intervals else (points,)
