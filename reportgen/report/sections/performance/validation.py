"""What a study of a prediction model reports: every score with its interval, net benefit, and optimism."""

from __future__ import annotations

import re
from dataclasses import astuple
from math import isfinite

import numpy as np

from reportgen.document.blocks import Block, Paragraph
from reportgen.document.plots import Axis, Line, Panel, Plot
from reportgen.document.text import Text, capitalized
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, sentences, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.sections.performance.verdict import passage_facts
from reportgen.results.common import Estimate

_CALIBRATION = ("calibration_slope", "calibration_intercept")
_AT_THRESHOLD = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def _for_study(context: Context, block: Block) -> list[Item]:
    """Only the prediction preset shows it unasked."""
    return [block if context.job.spec.report.preset == "prediction" else OnRequest(block)]


def score_intervals(context: Context) -> list[Item]:
    """A column for each set of held-out rows."""
    analysis, numbers = context.analysis, context.numbers
    sets = {name: one for name, one in scores.by_set(context).items() if one.intervals}
    if not sets:
        return []

    def cell(metric: str, found: Estimate | None) -> str:
        if found is None or not isfinite(found.value):
            return MISSING
        value = scores.cell(context, metric, found.value)
        return f"{value} {scores.bracketed(context, metric, found)}" if isfinite(found.low) else value

    rows = [["Rows", *(numbers.count(one.n) for one in sets.values())]]
    if analysis.plan.binary:
        rows.append(["Events", *(numbers.exact(one.events) for one in sets.values())])
    for metric in (*scores.metrics_shown(context), *_CALIBRATION):
        if any(found := [one.interval(metric) for one in sets.values()]):
            rows.append([_name(metric), *(cell(metric, one) for one in found)])
    judged = filter(None, (analysis.performance, analysis.new_performance))
    measures = {str(one.basis): one.classification.at_threshold for one in judged if one.classification}
    for measure, name in _AT_THRESHOLD.items() if measures.keys() & sets else ():
        rows.append([name, *(cell("accuracy", measures.get(one, {}).get(measure)) for one in sets)])
    facts = passage_facts(context) | {"folds": "cv" in sets, "new": "new" in sets}
    caption, note = (context.say(f"validation.intervals_{part}", **facts) for part in ("caption", "note"))
    headers = ["Measure", *map(scores.ROW_NAMES.__getitem__, sets)]
    return _for_study(context, tabular("score_intervals", caption, headers, rows, text_columns=len(headers), note=note))


def finding(context: Context) -> list[Text]:
    """Among several analyses. Where nothing is held out, the headline has given the corrected score."""
    if context.analysis.performance.basis == "train":
        return []
    return [*(item.text for item in calibration(context) if isinstance(item, Paragraph)), corrected_score(context)]


def calibration(context: Context) -> list[Item]:
    slope, intercept = map(context.analysis.performance.scores.interval, _CALIBRATION)
    if not (slope and intercept):
        return []
    spread = "extreme" if slope.high < 1 else "moderate" if slope.low > 1 else "unclear"
    level = "high" if intercept.high < 0 else "low" if intercept.low > 0 else "unclear"
    texts = [[scores.cell(context, "calibration", end) for end in astuple(one)] for one in (slope, intercept)]
    said = [
        context.say(f"validation.slope_{spread}", slope=texts[0]),
        context.say(f"validation.intercept_{level}", intercept=texts[1]),
    ]
    return _for_study(context, sentences(said))


def decision_curve(context: Context) -> list[Item]:
    classification = context.analysis.performance.classification
    if classification is None:
        return []
    curve = classification.decision_curve
    # Beyond the highest prediction nobody is treated, so a rare event gets a short axis.
    shown = slice(max(int(np.flatnonzero(curve.model).max(initial=0)) + 2, 5))
    x, top = curve.thresholds[shown], float(max(curve.model.max(), curve.treat_all.max(), 0.01))
    layers = (
        Line(x, curve.model[shown], "fit", "By the model"),
        Line(x, curve.treat_all[shown], "muted", "Treat all"),
        Line(x, 0 * x, "reference", "Treat none", dashed=True),
    )
    panel = Panel(Axis("Threshold probability", "percent"), Axis("Net benefit", limits=(-top / 5, 1.1 * top)), layers)
    plot, facts = Plot((panel,), row_height=2.2), passage_facts(context)
    return _for_study(context, context.figure("decision_curve", plot, "validation.decision_curve", **facts))


def corrected_score(context: Context) -> Text:
    optimism, metric = context.analysis.optimism, scores.main_score(context)
    if optimism is None or metric not in optimism.scores:
        return ()
    facts = passage_facts(context) | {"name": scores.METRIC_NAMES[metric], "main": metric}
    return context.say("validation.corrected", **facts, found=optimism.scores[metric])


def optimism(context: Context) -> list[Item]:
    found = context.analysis.optimism
    if found is None:
        return []
    rows = []
    for metric in filter(found.scores.__contains__, (*scores.metrics_shown(context), *_CALIBRATION)):
        one = found.scores[metric]
        values = (one.apparent, one.optimism, one.corrected)
        cells = [scores.cell(context, metric, value) for value in values]
        if plain_number := re.fullmatch(r"−?[\d,]*\.?(\d*)(%?)", cells[2]):  # the difference takes its decimals
            decimals, sign = plain_number.groups()
            cells[1] = context.numbers.fixed(one.optimism * (100 if sign else 1), len(decimals)) + sign
        rows.append([_name(metric), *cells])
    facts = passage_facts(context) | {"optimism": found, "wins": found.wins.get(context.analysis.selected, 0)}
    caption, note = (context.say(f"validation.optimism_{part}", **facts) for part in ("caption", "note"))
    return [tabular("optimism", caption, ["Measure", "Apparent", "Optimism", "Corrected"], rows, note=note)]


def _name(metric: str) -> str:
    return capitalized(metric.replace("_", " ")) if metric in _CALIBRATION else scores.heading(metric)
