"""Predictions for new rows: a bounded table, what its intervals mean, and how far to trust it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from math import isfinite, isnan, nan
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report import scores
from reportgen.report.context import Context, Item, sentences, tabular
from reportgen.report.meaning.trust import failed
from reportgen.report.numbers import MISSING
from reportgen.report.outcomes import outcomes
from reportgen.report.quantities import multiplied_out, range_text, with_one_unit, with_unit
from reportgen.results.common import Records
from reportgen.results.evaluation import PredictionSummary
from reportgen.results.exploration import Descriptives

_YEARS = frozenset(range(1800, 2201))  # they take no comma
_MOST_INPUTS = _MOST_LISTED = 5
_MOST_INPUTS_IN_A_SENTENCE = 3

Row = Mapping[str, Any]


def headline(context: Context) -> Text:
    """An outcome far from its prediction is news, and new rows without outcomes are part of the question."""
    records, summary = context.analysis.predictions, context.analysis.prediction_summary
    if records is None or summary is None:
        return ()
    if summary.worst:
        return _surprise(context, summary, summary.worst)
    said = _example(context, summary, _first(records)) if summary.rows == 1 else []
    if summary.scores or summary.probabilities or not len(fits := _known(records)):
        return sentences(said).text
    facts = _row_facts(context, summary, _first(records))
    if summary.rows > 1:
        listed = len(fits) == summary.rows <= _MOST_LISTED
        shown = fits.tolist() if listed else (fits.min(), fits.max())
        facts["cases"] = _cases(context, records, summary) if listed else None
        texts = [_prediction(context, facts["row"], value) for value in shown]
        values = with_one_unit(texts, facts["unit"], 0 if facts["cases"] else -1)
        said.append(context.say("predictions.each" if listed else "predictions.range", values=values, **facts))
    return sentences([*said, *_beyond(context, fits, facts)]).text


def _cases(context: Context, records: Records, summary: PredictionSummary) -> tuple[str, list[str]] | None:
    """The label of the only predictor, and its value in each new row."""
    if len(summary.inputs) != 1:
        return None
    ((name, key),) = summary.inputs.items()
    values = [_value(context, name, value) for value in records.columns[key].tolist()]
    return context.variable(name).label, with_one_unit(values, context.variable(name).unit)


def _known(records: Records) -> Floats:
    fits = np.asarray(records.columns["fit"], dtype=float)
    return np.extract(np.isfinite(fits), fits)


def _response(context: Context) -> Descriptives | None:
    """The observed values of what is predicted, where the predictions are of one column as it stands."""
    analysis = context.analysis
    if analysis.plan.target != "number" or analysis.reported.scale or analysis.interpretation.offsets:
        return None
    return next((one for one in analysis.exploration.numbers if one.name == analysis.data.response), None)


def _beyond(context: Context, fits: Floats, facts: dict[str, Any]) -> list[Text]:
    """Predictions outside the range of the response. A negative one, where no value is, is likely to be impossible."""
    if not (seen := _response(context)):
        return []
    negative = seen.minimum >= 0 > fits.min()
    beyond = fits[fits < 0] if negative else fits[(fits < seen.minimum) | (fits > seen.maximum)]
    if not len(beyond) or (not negative and failed(context, "extrapolation")):
        return []
    span = range_text(context, seen.name, seen.minimum, seen.maximum)
    said = context.say("predictions.beyond", count=len(beyond), value=beyond[0], negative=negative, span=span, **facts)
    return [said]


def build(context: Context) -> list[Item]:
    records, summary = context.analysis.predictions, context.analysis.prediction_summary
    if records is None or summary is None or not summary.rows:
        return []
    facts, scored = _facts(context, summary), summary.scores
    if scored and scored.n > 1 and isfinite(summary.coverage):
        said = [context.say("predictions.coverage", **facts, inside=round(summary.coverage * scored.n))]
    else:
        said = [context.say("predictions.overview", **facts)]
    if scored and scored.n > 1 and not (context.summarised and scores.leading_new_scores(context)):
        said.append(scores.on_new_rows(context, scored))
    told = context.summarised and len(summary.inputs) == 1 and summary.rows <= _MOST_LISTED
    if not (scored or told) and summary.rows > 1 and len(summary.inputs) <= _MOST_INPUTS_IN_A_SENTENCE:
        said += _example(context, summary, _first(records))
    untold = 0 if context.summarised and failed(context, "extrapolation") else summary.extrapolated
    flags = {"extrapolated": untold, "unseen": summary.unseen_level, "incomplete": summary.incomplete}
    said += [context.say(f"predictions.{name}", **facts) for name, count in flags.items() if count]
    return [sentences(said), _table(context, records, summary)]


def _facts(context: Context, summary: PredictionSummary) -> dict[str, Any]:
    analysis, facts = context.analysis, scores.facts(context)
    target, centre = analysis.plan.target, analysis.performance.back_transformed or "mean"
    passage = f"predictions.predicted_{centre if target == 'number' else target}"
    predicted = context.prose.markup(passage if context.prose.has(passage) else "predictions.predicted_other", **facts)
    unit = facts["outcome"].unit if target == "number" else None
    return facts | {"summary": summary, "centre": centre, "predicted": predicted, "unit": unit}


def _first(records: Records) -> Row:
    return {name: values[0] for name, values in records.columns.items()}


def _row_facts(context: Context, summary: PredictionSummary, row: Row) -> dict[str, Any]:
    facts = _facts(context, summary)
    unit = facts["unit"]

    def quantity(value: float) -> str:
        return with_unit(_prediction(context, row, value), unit)

    def interval(kind: str) -> str | None:
        low, high = row[f"{kind}_low"], row[f"{kind}_high"]
        if not isfinite(low):
            return None
        # A unit that only follows its number need not be said twice.
        return context.numbers.span(quantity(low).removesuffix(f"\u00a0{multiplied_out('1', unit)[1]}"), quantity(high))

    known = isfinite(row.get("observed", nan))
    return facts | {
        "row": row,
        "quantity": quantity,
        "confidence": interval("conf"),
        "individual": interval("pred"),
        "actual": with_unit(_actual(context, row["observed"]), unit) if known else None,
    }


def _class_facts(context: Context, summary: PredictionSummary, row: Row) -> dict[str, Any]:
    return _facts(context, summary) | {
        "likeliest": _actual(context, row["fit"]),
        "probability": row[summary.probabilities[row["fit"]]],
        "individual": None,
        "actual": row.get("observed") and _actual(context, row["observed"]),
    }


def _is_unpredicted(row: Row) -> bool:
    """A prediction is a number, or the name of a class."""
    return not isinstance(row["fit"], str) and (row["fit"] is None or not isfinite(row["fit"]))


def _example(context: Context, summary: PredictionSummary, row: Row) -> list[Text]:
    if _is_unpredicted(row):
        return []
    markup = context.prose.markup
    facts = _class_facts(context, summary, row) if summary.probabilities else _row_facts(context, summary, row)
    facts["lead"] = markup("predictions.lead_unlisted")
    if 0 < len(summary.inputs) <= _MOST_INPUTS_IN_A_SENTENCE:
        variables = [(context.variable(name), row[key]) for name, key in summary.inputs.items()]
        inputs = [(one, with_unit(_value(context, one.name, value), one.unit)) for one, value in variables]
        lead = "predictions.lead_first" if summary.rows > 1 else "predictions.lead_only"
        facts["lead"] = markup(lead, where=markup("predictions.where", inputs=inputs))
    wanted = {"example_classes" if summary.probabilities else "example": True}
    seen = _response(context)
    facts["impossible"] = bool(seen and facts["individual"] and row["pred_low"] < 0 <= seen.minimum)
    wanted |= {"example_individual": facts["individual"], "example_actual": facts["actual"]}
    return [context.say(f"predictions.{name}", **facts) for name, applies in wanted.items() if applies]


def _surprise(context: Context, summary: PredictionSummary, row: Row) -> Text:
    name = None
    if summary.id and isinstance(row[summary.id], str):
        name = row[summary.id]
    elif summary.id:
        name = f"{summary.id} {_row_name(row[summary.id])}"
    elif summary.rows > 1:
        name = context.prose.markup("predictions.new_row", number=row["row"])
    facts = _row_facts(context, summary, row)
    return context.say("predictions.surprise", **facts, name=name, others=summary.surprises - 1)


def _table(context: Context, records: Records, summary: PredictionSummary) -> Tabular:
    data = {name: values.tolist() for name, values in records.shown().columns.items()}
    number = partial(_prediction, context, _first(records))
    inputs = list(summary.inputs.items()) if len(summary.inputs) <= _MOST_INPUTS else []
    columns = [(summary.id or "Row", list(map(_row_name, data[summary.id or "row"])))]
    columns += [(context.heading(name), [_value(context, name, v) for v in data[key]]) for name, key in inputs]
    if summary.probabilities:
        columns += _class_columns(context, summary, data)
    else:
        columns.append(("Prediction", list(map(number, data["fit"]))))
    intervals = [kind for kind in ("conf", "pred") if any(map(isfinite, data.get(f"{kind}_low", ())))]
    for kind in intervals:
        ends = zip(data[f"{kind}_low"], data[f"{kind}_high"], strict=True)
        cells = [context.numbers.span(number(low), number(high)) if isfinite(low) else MISSING for low, high in ends]
        columns.append(("Confidence interval" if kind == "conf" else "Prediction interval", cells))
    if "fit_imputed" in data and summary.incomplete:
        columns.append(("With imputation", list(map(number, data["fit_imputed"]))))
    if "observed" in data:
        columns.append(("Actual", [_actual(context, value) for value in data["observed"]]))
    flags = [_flags(dict(zip(data, values, strict=True))) for values in zip(*data.values(), strict=True)]
    if any(flags):
        columns.append(("Flag", flags))
    facts = _facts(context, summary) | {
        "shown": len(flags),
        "inputs_shown": len(inputs) == len(summary.inputs),
        "intervals": intervals,
        "individual": "pred" in intervals,
        "weighted": context.analysis.winner.weights,
    }
    headers, body = zip(*columns, strict=True)
    caption, note = context.say("predictions.caption", **facts), context.say("predictions.note", **facts)
    return tabular("new_predictions", caption, headers, zip(*body, strict=True), note=note)


def _class_columns(context: Context, summary: PredictionSummary, data: Row) -> list[tuple[str, list[str]]]:
    """With too many classes for a page, only the likeliest has its probability shown."""
    shown = {_actual(context, level): data[name] for level, name in summary.probabilities.items()}
    if len(shown) > scores.MOST_CLASSES_SHOWN:
        shown = {"Probability": list(map(max, *shown.values()))}
    cells = [(name, [f"{p:.1%}" if isfinite(p) else MISSING for p in values]) for name, values in shown.items()]
    return [*cells, ("Likeliest", [_actual(context, level) for level in data["fit"]])]


def _prediction(context: Context, row: Row, value: float) -> str:
    """With enough digits to tell this row's prediction from the ends of its confidence interval."""
    numbers, ends = context.numbers, [row[name] for name in ("conf_low", "fit", "conf_high")]
    enough = (d for d in range(numbers.digits, numbers.digits + 4) if len({f"{end:.{d}g}" for end in ends}) == 3)
    digits = next(enough, numbers.digits)
    if context.analysis.plan.binary:
        return numbers.percent(value, digits)
    return numbers.number(value, digits if digits > numbers.digits else None)


def _actual(context: Context, value: float | str | None) -> str:
    if isinstance(value, str):
        return scores.outcome(context).level_label(value)
    if value is None or isnan(value):
        return MISSING
    if not context.analysis.plan.binary:
        return min(context.numbers.exact(value), context.numbers.number(value), key=len)
    names = outcomes(context)
    if names.counted:
        return context.numbers.percent(value, context.numbers.digits)
    return names.event if value else names.other


def _row_name(value: str | float | None) -> str:
    if value is None:
        return MISSING
    return value if isinstance(value, str) else f"{value:.15g}"


def _value(context: Context, name: str, value: str | float | None) -> str:
    if value is None:
        return MISSING
    if isinstance(value, str):
        return context.variable(name).level_label(value)
    return f"{value:.0f}" if value in _YEARS else context.numbers.exact(value)


def _flags(row: Row) -> str:
    if _is_unpredicted(row):
        if row["unseen_level"]:
            return "unseen level"
        return "imputed" if isfinite(row.get("fit_imputed", nan)) else "no prediction"
    actual = row.get("observed", row["fit"])
    flags = {
        "extrapolated": row["extrapolated"],
        "new group": row.get("new_group"),
        "outside interval": "pred_low" in row and (actual < row["pred_low"] or actual > row["pred_high"]),
    }
    return ", ".join(name for name, applies in flags.items() if applies)
