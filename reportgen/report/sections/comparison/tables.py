"""The candidates' scores, overall and by fold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import get_args

from reportgen.document.blocks import Tabular
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.report.sections.comparison.names import short_names
from reportgen.report.sections.comparison.plots import fold_spread
from reportgen.results.evaluation import Comparison, Standing
from reportgen.spec.choices import ClassFamily

_MOST_ROWS = 25
_MOST_FOLD_COLUMNS = 10
# Likelihoods compare only between distributions on the same kind of outcome.
_OUTCOME_KINDS = {"gaussian": "amount", "gamma": "amount", "poisson": "count", "negative_binomial": "count"}
_OUTCOME_KINDS |= dict.fromkeys(get_args(ClassFamily), "class")


def standings(context: Context, comparison: Comparison) -> list[Item]:
    everyone = comparison.standings
    if len(everyone) <= _MOST_ROWS:
        return [_standings(context, comparison, everyone, "model_scores")]
    leading = [comparison.standing(name) for name in comparison.shortlist]
    return [
        _standings(context, comparison, leading, "model_scores"),
        OnRequest(_standings(context, comparison, everyone, "all_model_scores")),
    ]


def _standings(context: Context, comparison: Comparison, shown: Sequence[Standing], id: str) -> Tabular:
    analysis, numbers, metric = context.analysis, context.numbers, context.analysis.plan.metric
    models = scores.models_named(context, [standing.name for standing in shown])
    title, labels = short_names(context, comparison)
    columns = {
        title or "Model": [labels[standing.name] for standing in shown],
        "Coefficients": [numbers.exact(round(standing.parameters, 1)) for standing in shown],
    }
    if any(model.fit.rank and not model.coefficients for model in models):
        del columns["Coefficients"]
    for rows in scores.compared_sets(context):
        values = [scores.metrics_of(model).sets[rows].of(metric) for model in models]
        columns[scores.heading(metric, rows)] = scores.column(context, metric, values)
    columns["Gap to best (SE)"] = ["" if one.name == comparison.best else _gap(context, one) for one in shown]
    if shown[0].wins is not None:
        columns["Wins"] = [numbers.count(standing.wins or 0) for standing in shown]
    same_scale = len({(model.formula.partition("~")[0], model.weights) for model in models}) == 1
    kinds = {_OUTCOME_KINDS.get(model.family, model.family) for model in models}
    if same_scale and len(kinds) == 1 and all(math.isfinite(model.fit.aic) for model in models):
        columns["AIC"] = [numbers.fixed(model.fit.aic, numbers.percent_decimals or 1) for model in models]
    if context.job.spec.report.preset == "coursework" and same_scale and all(one.least_squares for one in models):
        columns["Training RSS"] = numbers.column(model.fit.deviance for model in models)
    facts = scores.facts(context) | {
        "unit": scores.unit_of(context, metric),
        "shown": len(shown),
        "candidates": len(comparison.standings),
        "mixed_scales": len({model.response_transform for model in models}) > 1,
        "columns": columns,
    }
    return tabular(
        id,
        context.say("comparison.scores_caption", **facts),
        list(columns),
        zip(*columns.values(), strict=True),
        note=context.say("comparison.scores_note", **facts),
        emphasized=[row for row, standing in enumerate(shown) if standing.name == analysis.selected],
    )


def _gap(context: Context, standing: Standing) -> str:
    write = context.numbers.percent if context.analysis.plan.metric in scores.SHARES else context.numbers.number
    # Two spellings of one model differ only by rounding.
    values = (0 if abs(one) < 1e-12 * abs(standing.score) else one for one in (standing.gap, standing.gap_std_error))
    texts = (write(one) if context.numbers.asked else write(one, 2) for one in values)
    return "{}\u00a0({})".format(*texts)


def fold_scores(context: Context, comparison: Comparison) -> list[Item]:
    plan = context.analysis.plan
    models = scores.models_named(context, comparison.shortlist)
    folds = {m.name: cv.folds for m in models if (cv := scores.metrics_of(m).cv) and cv.folds}
    if not folds:
        return []
    values = {name: [fold.of(plan.metric) for fold in own] for name, own in folds.items()}
    figure = fold_spread(context, values)
    if plan.folds * plan.repeats > _MOST_FOLD_COLUMNS:
        return [Teaching(figure)]
    table = tabular(
        "fold_scores",
        context.say("comparison.folds_caption", unit=scores.unit_of(context, plan.metric), **scores.facts(context)),
        ["Model", *(plan.fold_names or map(str, range(1, plan.folds * plan.repeats + 1)))],
        ([name, *scores.column(context, plan.metric, own)] for name, own in values.items()),
        emphasized=[row for row, name in enumerate(values) if name == context.analysis.selected],
    )
    return [Teaching(table), OnRequest(figure)]
