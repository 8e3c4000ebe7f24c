"""Error against complexity, the candidates' curves, and the spread of scores over the folds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.blocks import Figure
from reportgen.document.plots import Axis, Layer, Line, Panel, Plot, Points, Rule
from reportgen.document.text import plain
from reportgen.report import scores
from reportgen.report.context import Context, Item, Teaching
from reportgen.report.sections.comparison.names import short_names
from reportgen.report.sections.data.panels import axis as modelled_axis
from reportgen.results.evaluation import Comparison, Curves
from reportgen.results.model import ModelResult
from reportgen.results.scores import HIGHER_IS_BETTER

_MOST_PANELS = 4
_MOST_CURVES = 4
_MOST_MARKERS = 30
_NAMES_ACROSS = 100  # characters that fit along an axis
_LOG_AXIS_RATIO = 20
_MARGIN = 0.15  # of the data's range
_BLACK = 6  # the last series colour, kept for the winner


def error_curve(context: Context, comparison: Comparison) -> Item:
    """A sweep's curve shows more than the table does. For other candidates it only repeats the table."""
    shown = scores.models_named(context, comparison.shortlist)
    panels = _sweep_panels(context, comparison)
    kind, height = "sweep", 2.2
    if not panels and _is_ladder(comparison):
        axis = Axis("Model", categories=comparison.shortlist)
        kind, panels = "ladder", [_across(context, comparison, shown, np.arange(len(shown), dtype=float), axis)]
    elif not panels:
        kind, panels, height = "dots", [_dots(context, comparison, shown)], _list_height(len(shown))
    plot = Plot(tuple(panels), columns=min(len(panels), 2), row_height=height)
    facts = scores.facts(context) | {"best": comparison.best, "training": "train" in scores.compared_sets(context)}
    facts["along"] = list(dict.fromkeys(panel.x.label for panel in panels)) if kind == "sweep" else []
    facts["crossed"] = kind == "sweep" and any(len(model.sweep) > 1 for model in shown)
    figure = context.figure("error_curve", plot, "comparison.error_curve", **facts)
    return figure if kind == "sweep" else Teaching(figure)


def candidate_curves(context: Context, comparison: Comparison) -> list[Item]:
    curves = comparison.curves
    if curves is None:
        return []
    analysis = context.analysis
    title, labels = short_names(context, comparison)
    inks = (ink for ink in count() if ink % (_BLACK + 1) != _BLACK)
    lines = []
    for name, values in curves.lines.items():
        won = name == analysis.selected
        lines.append(Line(curves.grid, values, _BLACK if won else next(inks), labels[name], prominent=won, solid=won))
    on_top = [replace(line, label=None) for line in lines if line.prominent]
    layers: tuple[Layer, ...] = (Points(curves.x, curves.y, "muted"), *lines, *on_top)
    panel = Panel(modelled_axis(context, curves.predictor), _outcome_axis(context, curves), layers)
    facts = scores.facts(context) | {
        "predictor": context.variable(curves.predictor),
        "fixed": curves.others_fixed,
        "shown": len(lines),
        "candidates": len(comparison.standings),
        "winner_shown": analysis.selected in curves.lines,
        "sampled": len(curves.x) < analysis.plan.sizes["train"],
    }
    plot = Plot((panel,), row_height=2.7, legend_title=title)
    figure = context.figure("candidate_curves", plot, "comparison.curves", **facts)
    # The selected curve has its own figure, and many curves in one panel are a tangle.
    return [figure if len(lines) <= _MOST_CURVES and not curves.others_fixed else Teaching(figure)]


def fold_spread(context: Context, values: Mapping[str, Sequence[float]]) -> Figure:
    metric = context.analysis.plan.metric
    x = np.concatenate(list(values.values()))
    y = np.repeat(np.arange(len(values), dtype=float), len(x) // len(values))
    pooled = [scores.metrics_of(model).sets["cv"].of(metric) for model in scores.models_named(context, values)]
    layers = (
        Points(x, y, "muted", "One fold"),
        Points(np.array(pooled), np.arange(len(values), dtype=float), "fit", "All folds", prominent=True),
    )
    panel = Panel(_score_axis(context, x), Axis(categories=tuple(values)), layers)
    plot = Plot((panel,), row_height=_list_height(len(values)))
    return context.figure("fold_spread", plot, "comparison.fold_spread", **scores.facts(context))


def _sweep_panels(context: Context, comparison: Comparison) -> list[Panel]:
    """A panel for each swept name, with the other names of its sweep at their best values."""
    panels = []
    keys = dict.fromkeys(standing.key for standing in comparison.standings)
    for key in keys:
        family = [standing for standing in comparison.standings if standing.key == key]
        members = scores.models_named(context, [standing.name for standing in family])
        leader = members[int(np.argmin(np.nan_to_num([standing.gap for standing in family], nan=np.inf)))]
        if len(members) == 1 and leader.name == comparison.best:
            return []
        for name in leader.sweep:
            path = [model for model in members if {**model.sweep, name: leader.sweep[name]} == leader.sweep]
            path.sort(key=lambda model: model.sweep[name])
            x = np.array([model.sweep[name] for model in path], dtype=float)
            if len(x) > 1:
                axis = Axis(name, "integer" if (x == x.round()).all() else "linear")
                panels.append(replace(_across(context, comparison, path, x, axis), title=key if len(keys) > 1 else ""))
    return panels if len(panels) <= _MOST_PANELS else []


def _is_ladder(comparison: Comparison) -> bool:
    """Whether the models were written out in order of size, with names short enough for an axis."""
    sizes = [standing.parameters for standing in comparison.standings]
    room = max(map(len, comparison.shortlist)) * len(sizes) <= _NAMES_ACROSS
    return 2 < len(sizes) == len(comparison.shortlist) and room and all(a < b for a, b in pairwise(sizes))


def _series(context: Context, models: Sequence[ModelResult]) -> dict[str, Floats]:
    metric, sets = context.analysis.plan.metric, [scores.metrics_of(model).sets for model in models]
    names = scores.compared_sets(context)
    return {scores.SET_NAMES[rows]: np.array([own[rows].of(metric) for own in sets]) for rows in names}


def _across(context: Context, comparison: Comparison, models: Sequence[ModelResult], x: Floats, axis: Axis) -> Panel:
    series, names = _series(context, models), [model.name for model in models]
    layers: list[Layer] = [
        Line(x, y, ink, label, markers=len(x) <= _MOST_MARKERS) for ink, (label, y) in enumerate(series.items())
    ]
    best = comparison.standing(comparison.best)
    layers.insert(0, Rule(x[names.index(best.name)] if best.name in names else None, best.score))
    if (selected := context.analysis.selected) in names and selected != best.name:
        y = np.array([comparison.standing(selected).score])
        layers.append(Points(x[[names.index(selected)]], y, "alert", "Selected", prominent=True))
    return Panel(axis, _score_axis(context, np.concatenate(list(series.values()))), tuple(layers))


def _dots(context: Context, comparison: Comparison, models: Sequence[ModelResult]) -> Panel:
    series, places = _series(context, models), np.arange(len(models), dtype=float)
    dots = (Points(x, places, ink, label, prominent=True) for ink, (label, x) in enumerate(series.items()))
    crosshair = Rule(comparison.standing(comparison.best).score, comparison.shortlist.index(comparison.best))
    axis = _score_axis(context, np.concatenate(list(series.values())))
    return Panel(axis, Axis(categories=comparison.shortlist), (crosshair, *dots))


def _score_axis(context: Context, values: Floats) -> Axis:
    metric = context.analysis.plan.metric
    unit, values = scores.unit_of(context, metric), values[np.isfinite(values)]
    label = scores.heading(metric) + (f" ({unit})" if unit else "")
    if metric not in HIGHER_IS_BETTER and len(values) and 0 < _LOG_AXIS_RATIO * values.min() < values.max():
        return Axis(label, "log")
    return Axis(label, "percent" if metric in scores.SHARES else "linear")


def _outcome_axis(context: Context, curves: Curves) -> Axis:
    """On the selected model's scale. A curve that shoots off must not flatten the data."""
    analysis, label = context.analysis, scores.outcome_label(context)
    if analysis.plan.binary:
        label = plain(context.say("comparison.probability", **scores.facts(context)))
    low, high = float(np.nanmin(curves.y)), float(np.nanmax(curves.y))
    logged = analysis.winner.response_transform == "log" and low > 0
    if logged:
        factor = (high / low) ** _MARGIN
        low, high = low / factor, high * factor
    else:
        low, high = low - _MARGIN * (high - low), high + _MARGIN * (high - low)
    drawn = np.concatenate(list(curves.lines.values()))
    wild = low < high and (np.nanmin(drawn) < low or np.nanmax(drawn) > high)
    return Axis(label, "log" if logged else "linear", limits=(low, high) if wild else None)


def _list_height(rows: int) -> float:
    return 0.8 + 0.2 * rows
