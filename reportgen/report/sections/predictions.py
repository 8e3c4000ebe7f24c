"""Predictions for new rows: a bounded table, what its intervals mean, and how far to trust it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from math import isfinite
from typing import Any

import numpy as np

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report import findings, scores
from reportgen.report.context import Context, Item, Teaching, sentences, tabular
from reportgen.report.meaning.quantities import with_unit
from reportgen.report.meaning.trust import doubted_intervals
from reportgen.report.numbers import MISSING
from reportgen.results.common import Records
from reportgen.results.evaluation import PredictionSummary

_YEARS = frozenset(range(1800, 2201))  # they take no comma
_MOST_INPUTS = 5
_MOST_INPUTS_IN_A_SENTENCE = 3


def headline(context: Context) -> Text:
    """A lone new row is part of the question, so page one answers it."""
    records, summary = context.analysis.predictions, context.analysis.prediction_summary
    if records is None or summary is None or summary.rows != 1 or not (example := _example(context, records, summary)):
        return ()
    return context.say("predictions.example", **_facts(context, records, summary), **example)


def _facts(context: Context, records: Records, summary: PredictionSummary) -> dict[str, Any]:
    return scores.facts(context) | {
        "summary": summary,
        "medians": context.analysis.performance.back_transformed == "median",
        "individual": bool(np.isfinite(records.columns["pred_low"]).any()),
        "weighted": context.analysis.winner.weights,
        "nominal": "nominal " if doubted_intervals(context) else "",
        "known": isfinite,
        "cell": lambda metric, value: scores.amount(context, metric, value),
    }


def build(context: Context) -> list[Item]:
    analysis = context.analysis
    records, summary = analysis.predictions, analysis.prediction_summary
    if records is None or summary is None or not summary.rows:
        return []
    facts = _facts(context, records, summary)
    example = _example(context, records, summary)
    wanted = {
        "overview": not example or summary.rows > 1,
        "example": example,
        "medians": facts["medians"],
        "scored": summary.scores,
        "unseen": summary.unseen_level,
        "incomplete": summary.incomplete,
    }
    parts = [context.say(f"predictions.{name}", **facts, **example) for name, applies in wanted.items() if applies]
    if finding := analysis.finding("extrapolation"):
        parts += [findings.summary(context, finding), findings.remedy(context, finding)]
    return [
        sentences(parts),
        Teaching(context.paragraph("predictions.why_two_intervals", **facts)),
        _table(context, records, summary, facts),
    ]


def _example(context: Context, records: Records, summary: PredictionSummary) -> dict[str, Any]:
    """The facts for a sentence about the first row, where that row can be put in a sentence."""
    first = {name: values[0] for name, values in records.columns.items()}
    if not isfinite(first["fit"]) or not 0 < len(summary.inputs) <= _MOST_INPUTS_IN_A_SENTENCE:
        return {}
    inputs = [(context.variable(name), _value(context, name, first[key])) for name, key in summary.inputs.items()]
    digits, unit = _digits(context, first), scores.outcome(context).unit

    def quantity(value: float, named: bool = True) -> str:
        number = context.numbers.rough(value, digits)
        text = with_unit(number, unit)
        # A unit that only follows its number need not be said each time.
        return number if not named and text.startswith(f"{number}\u00a0") else text

    return {"first": first, "inputs": inputs, "quantity": quantity, "with_unit": with_unit}


def _digits(context: Context, row: Mapping[str, Any]) -> int:
    """Enough to tell a prediction from the ends of its confidence interval."""
    values, usual = [row[name] for name in ("conf_low", "fit", "conf_high")], context.numbers.digits
    enough = (d for d in range(usual, usual + 4) if len({f"{value:.{d}g}" for value in values}) == len(values))
    return next(enough, usual)


def _table(context: Context, records: Records, summary: PredictionSummary, facts: dict[str, Any]) -> Tabular:
    data = {name: values.tolist() for name, values in records.shown().columns.items()}
    number = _writer(context, {name: values[0] for name, values in data.items()})
    inputs = list(summary.inputs.items()) if len(summary.inputs) <= _MOST_INPUTS else []
    names = [MISSING if v is None else v if isinstance(v, str) else f"{v:.15g}" for v in data[summary.id or "row"]]
    columns = [(summary.id or "Row", names)]
    columns += [(context.heading(name), [_value(context, name, v) for v in data[key]]) for name, key in inputs]
    columns.append(("Prediction", list(map(number, data["fit"]))))
    for kind, header in (("conf", "Confidence interval"), ("pred", "Prediction interval")):
        ends = list(zip(data[f"{kind}_low"], data[f"{kind}_high"], strict=True))
        if any(isfinite(low) for low, _ in ends):
            columns.append((header, [f"{number(a)} to {number(b)}" if isfinite(a) else MISSING for a, b in ends]))
    if "observed" in data:
        columns.append(("Actual", [_value(context, "", value) for value in data["observed"]]))
    flags = [_flag(*row) for row in zip(data["fit"], data["unseen_level"], data["extrapolated"], strict=True)]
    if any(flags):
        columns.append(("Flag", flags))
    facts = facts | {"shown": len(flags), "inputs_shown": len(inputs) == len(summary.inputs)}
    headers, cells = zip(*columns, strict=True)
    caption, note = context.say("predictions.caption", **facts), context.say("predictions.note", **facts)
    return tabular("new_predictions", caption, headers, zip(*cells, strict=True), note=note)


def _writer(context: Context, first: Mapping[str, Any]) -> Callable[[float], str]:
    write = context.numbers.percent if context.analysis.plan.binary else context.numbers.number
    return partial(write, digits=_digits(context, first))


def _value(context: Context, name: str, value: str | float | None) -> str:
    if value is None:
        return MISSING
    if isinstance(value, str):
        return context.variable(name).level_label(value)
    return f"{value:.0f}" if value in _YEARS else context.numbers.exact(value)


def _flag(fit: float, unseen: bool, outside: bool) -> str:
    return "unseen level" if unseen else "no prediction" if not isfinite(fit) else "extrapolated" if outside else ""
