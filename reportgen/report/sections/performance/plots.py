"""Predicted against actual, and the curves that show how well predictions order the rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.document.plots import Axis, Line, Panel, Plot, Points, Segments
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching
from reportgen.report.sections.performance.verdict import gain_matters, passage_facts
from reportgen.results.evaluation import Classification, Gain, Pairs

_LOG_AXIS_RATIO = 30
_LONGEST_AXIS_NAME = 20
_DIAGONAL = Line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), "reference", dashed=True)


def figures(context: Context) -> list[Item]:
    """One figure of all the panels, and each panel alone for an author to place."""
    performance = context.analysis.performance
    if performance.classification:
        panels = {
            "roc_curve": _roc(performance.classification),
            "calibration": _calibration(performance.classification),
        }
    else:
        panels = {"predicted_actual": _predicted_actual(context, performance.pairs)}
    shown = list(panels)
    if performance.gain:
        panels["gain_curve"] = _gain(context, performance.gain)
        shown += ["gain_curve"] if gain_matters(context) else []
    facts = passage_facts(context) | {"sampled": len(performance.pairs.actual) < performance.scores.n}

    def figure(id: str, names: list[str]) -> Item:
        row = tuple(panels[name] if len(names) > 1 else replace(panels[name], title="") for name in names)
        plot = Plot(row, columns=len(names), row_height=2.1)
        made = context.figure(id, plot, "performance.figure", panels=names, **facts)
        if id == "gain_curve" and id not in shown and performance.basis != "train":
            return Teaching(made)
        return made if id == "performance_plots" else OnRequest(made)

    return [figure("performance_plots", shown), *(figure(name, [name]) for name in panels)]


def _predicted_actual(context: Context, pairs: Pairs) -> Panel:
    values = np.concatenate([pairs.predicted, pairs.actual])
    ends = np.array([values[np.isfinite(values)].min(), values[np.isfinite(values)].max()])
    logged = context.analysis.winner.response_transform == "log"
    wide = logged and 0 < _LOG_AXIS_RATIO * ends[0] < ends[1]
    outcome = scores.outcome(context)
    # The axes of half a page have no room for a long name, which the caption gives.
    what = outcome.label + (f" ({outcome.unit})" if outcome.unit else "")
    what = what if len(what) <= _LONGEST_AXIS_NAME else f"({outcome.unit})" if outcome.unit else ""
    x, y = (Axis(f"{name} {what}".strip(), "log" if wide else "linear") for name in ("Predicted", "Actual"))
    layers = (Line(ends, ends, "reference", dashed=True), Points(pairs.predicted, pairs.actual))
    return Panel(x, y, layers, "Actual against predicted")


def _gain(context: Context, gain: Gain) -> Panel:
    share = "Share of events" if context.analysis.plan.binary else "Share of total"
    layers = (_DIAGONAL, Line(gain.ideal.x, gain.ideal.y, "muted"), Line(gain.model.x, gain.model.y, "fit"))
    return Panel(Axis("Share of rows", "percent"), Axis(share, "percent"), layers, "Gain")


def _roc(classification: Classification) -> Panel:
    layers = (_DIAGONAL, Line(classification.roc.x, classification.roc.y, "fit"))
    return Panel(Axis("False positive rate", "percent"), Axis("True positive rate", "percent"), layers, "ROC")


def _calibration(classification: Classification) -> Panel:
    x, y, low, high = np.array([(b.predicted, b.observed, b.low, b.high) for b in classification.calibration]).T
    ends = np.array([min(x.min(), low.min()), max(x.max(), high.max())])
    layers = (
        Line(ends, ends, "reference", dashed=True),
        Segments(x, low, "muted", x_end=x, y_end=high),
        Points(x, y, "fit", prominent=True),
    )
    return Panel(Axis("Predicted probability", "percent"), Axis("Observed share", "percent"), layers, "Calibration")
