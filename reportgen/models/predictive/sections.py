"""What the report of a penalized model or a learner has in place of estimates with their evidence."""

from __future__ import annotations

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from reportgen.document.blocks import Figure, Paragraph, Tabular, Verbatim
from reportgen.document.plots import Axis, Layer, Line, Panel, Plot, Points, Rule, Segments
from reportgen.document.text import Text
from reportgen.models.predictive.results import PredictiveResult, Tuning
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.sections import summary
from reportgen.report.sections.model.panels import on_one_scale
from reportgen.report.term_names import coefficient_name

_NAMED, _COLOURED, _PATHS, _DOTS, _ROWS = 3, 5, 60, 12, 25
_NOTICEABLE = 0.01  # a rise in error


def _model(context: Context) -> PredictiveResult:
    model = context.analysis.reported
    assert isinstance(model, PredictiveResult)
    return model


def _facts(context: Context) -> dict[str, Any]:
    model = _model(context)
    least = 0 if model.coefficients else _NOTICEABLE
    curves = [] if model.classes else [curve for curve in model.dependence if not curve.levels and len(curve.x) > 1]
    moves = {context.variable(curve.column).label: np.diff(curve.y[:, 0]) for curve in curves}
    return scores.facts(context) | {
        "rising": [name for name, steps in moves.items() if steps.min() >= 0 < steps.max()],
        "falling": [name for name, steps in moves.items() if steps.max() <= 0 > steps.min()],
        "version": version("scikit-learn"),
        "alone": context.analysis.comparison is None,
        "tuning": model.tuning,
        "leading": [context.variable(name).label for name, size in model.importance.items() if size > least][:_NAMED],
        "kept": sum(row.estimate != 0 for row in model.coefficients[1:]),
        "slopes": len(model.coefficients) - 1,
        "refitted": bool(context.analysis.plan.folds),
        "subject": "" if model.classes else Phrases(context).subject(),
    }


def _say(context: Context, name: str) -> Text:
    return context.say(f"models/{_model(context).kind}.{name}", **_facts(context))


def finding(context: Context) -> list[Text]:
    """Where no rows are held out, the folds that tried the lambdas say more than the fitted rows would."""
    untested = context.analysis.performance.basis == "train" and not scores.leading_new_scores(context)
    answer = [_say(context, "answer"), _say(context, "leading")]
    return summary.finding(context, answer, _say(context, "explained") if untested else None)


def _page_one(context: Context) -> list[Item]:
    model = _model(context)
    items = summary.build(context, finding)
    if model.tuning:
        return [*items, _path(context, model.tuning)]
    return items if model.coefficients else [*items, _importance(context)]


def _details(context: Context) -> list[Item]:
    model, listing = _model(context), Verbatim(_model(context).summary, "r_summary")
    items: list[Item] = [Paragraph(_say(context, "details"))]
    if model.coefficients:
        items.append(_coefficients(context, "coefficients", _ROWS))
        items.append(Teaching(listing) if len(model.coefficients) <= _ROWS else OnRequest(listing))
        items.append(OnRequest(_coefficients(context, "all_coefficients", len(model.coefficients))))
    return [*items, *([_effects(context)] if model.dependence else [])]


def _coefficients(context: Context, id: str, most: int) -> Tabular:
    model, numbers = _model(context), context.numbers
    intercept, *slopes = model.coefficients
    kept = sorted((row for row in slopes if row.estimate), key=lambda row: -abs(row.standardized))
    shown = kept[:most]
    columns = {
        "Term": [coefficient_name(context, model.layouts[row.term], unit=True) for row in (intercept, *shown)],
        "Coefficient": numbers.column(row.estimate for row in (intercept, *shown)),
        "Per SD": ["", *numbers.column(row.standardized for row in shown)],
    }
    if model.tuning and model.method != "ridge":
        columns[f"Kept in folds, of {model.tuning.folds}"] = ["", *(str(model.tuning.kept_in[r.term]) for r in shown)]
    dropped = [coefficient_name(context, model.layouts[row.term], first=False) for row in slopes if not row.estimate]
    note = context.say("models/penalized.note", dropped=dropped, more=len(kept) - len(shown))
    return tabular(id, _say(context, "table"), list(columns), zip(*columns.values(), strict=True), note=note)


def _path(context: Context, tuning: Tuning) -> Figure:
    model, x, strength = _model(context), tuning.lambdas, _model(context).settings["lambda"]
    slopes, chosen = model.coefficients[1:], [Rule(x=strength)] if strength else []
    order = np.lexsort((-np.abs(tuning.path).max(axis=0), [-abs(row.standardized) for row in slopes]))[:_PATHS]
    lines: list[Layer] = [Line(x, tuning.path[:, place], "muted") for place in order[_COLOURED:]]
    for ink, place in enumerate(order[:_COLOURED]):
        lines.append(Line(x, tuning.path[:, place], ink, coefficient_name(context, model.layouts[slopes[place].term])))
    low, high = tuning.errors - tuning.std_errors, tuning.errors + tuning.std_errors
    errors = (Segments(x, low, "muted", x_end=x, y_end=high), Line(x, tuning.errors, "data", prominent=True))
    across, loss = Axis("λ", "log"), "Mean squared error" if model.least_squares else "Mean deviance"
    panels = Panel(across, Axis("Coefficient per SD"), (*lines, *chosen)), Panel(across, Axis(loss), (*errors, *chosen))
    return context.figure("coefficient_path", Plot(panels, 2, 2.4), "models/penalized.path", drawn=len(order))


def _importance(context: Context) -> Figure:
    shown = dict(list(_model(context).importance.items())[:_DOTS])
    x, y = np.array(list(shown.values())), np.arange(len(shown), dtype=float)
    loss = "RMSE" if context.analysis.plan.target == "number" else "Brier score"
    layers = (Rule(x=0), Segments(0 * x, y, "muted", x_end=x, y_end=y), Points(x, y, "fit", prominent=True))
    panel = Panel(Axis(f"Rise in {loss}", "percent"), Axis(categories=tuple(map(context.heading, shown))), layers)
    plot = Plot((panel,), row_height=0.8 + 0.17 * len(shown))
    return context.figure("importance", plot, "models/learner.importance", loss=loss, drawn=len(shown))


def _effects(context: Context) -> Figure:
    model, panels = _model(context), []
    numeric = context.analysis.plan.target == "number"
    up = Axis(scores.outcome_label(context)) if numeric else Axis("Probability", "percent")
    names = list(map(scores.outcome(context).level_label, model.classes))
    for curve in model.dependence:
        levels = tuple(map(context.variable(curve.column).level_label, curve.levels))
        across = Axis(context.heading(curve.column), categories=levels) if levels else context.axis(curve.column)
        mark = Points if levels else Line
        layers = [mark(curve.x, y, n, names[n] if names else None, True) for n, y in enumerate(curve.y.T)]
        panels.append(Panel(across, up, tuple(layers)))
    labels = [context.variable(curve.column).label for curve in model.dependence]
    plot = Plot(on_one_scale(panels, len(panels)), len(panels), 1.9)
    return context.figure("effects", plot, "plots.dependence", names=labels)


SECTIONS: dict[str, Callable[[Context], list[Item]]] = {
    "summary": _page_one,
    "model": _details,
    "diagnostics": lambda context: [],
}
