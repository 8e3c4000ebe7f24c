"""Judge the predictions for the newest days against what the earlier rows led one to expect."""

from __future__ import annotations

from dataclasses import replace
from math import nan

import numpy as np

from reportgen.analyses.regression.drift import drift, few_new_rows, periods_of
from reportgen.analyses.regression.heldout import Scored
from reportgen.analyses.regression.scorer import Scorer
from reportgen.arrays import Floats
from reportgen.candidates import predictors_of
from reportgen.data import Dataset
from reportgen.metrics.targets import NumberTarget
from reportgen.models.kind import FittedModel
from reportgen.results.common import Finding, Records, most_severe_first
from reportgen.results.monitoring import Miss, Monitoring
from reportgen.results.regression import Regression
from reportgen.table import to_date, to_days
from reportgen.tails import f_tail, ratio

_FALSE_ALARMS = 0.005  # nominal: errors that come in spells raise it
_LARGE = 1.5  # times the expected score
_WORST_ROWS = 3
_PERIODS_DRAWN = 4


def with_monitoring(
    analysis: Regression, fit: FittedModel, scorer: Scorer, dataset: Dataset, judged: Scored
) -> Regression:
    """`judged` are the earlier rows that say most about new data."""
    monitored, performance, summary = dataset.monitored, analysis.performance, analysis.prediction_summary
    assert monitored is not None and dataset.days is not None
    metric = judged.target.main_loss(performance.scores)
    scores = summary.scores if summary else None
    result = Monitoring(
        days=monitored.length,
        last=monitored.last,
        rows=scores.n if scores else 0,
        metric=metric,
        expected=(performance.leave_one_out or performance.scores).of(metric),
        expected_from="loo" if performance.leave_one_out else performance.basis,
        score=scores.of(metric) if scores else nan,
    )
    if scores and analysis.predictions and isinstance(judged.target, NumberTarget):
        result = _with_misses(result, analysis.predictions, fit, scorer, dataset)
    periods = periods_of(monitored)
    found = (
        few_new_rows(monitored, periods, dataset.days, result.rows),
        drift(monitored, periods, dataset.table, list(predictors_of(dataset.candidates))),
        _large_errors(result, judged, fit.candidate.name),
    )
    # With the seasons, the newest days often lie a little beyond the others. `drift` judges whether that is unusual.
    others = (replace(one, severity="note") if one.code == "extrapolation" else one for one in analysis.findings)
    return replace(analysis, monitor=result, findings=most_severe_first([*filter(None, found), *others]))


def _large_errors(result: Monitoring, judged: Scored, model: str) -> Finding | None:
    """An F test of the two mean losses. Each row counts for Satterthwaite's df, fewer where losses are skewed."""
    times = ratio(result.score, result.expected)
    if judged.target.kind == "survival" or not times > _LARGE:
        return None
    losses = judged.target.losses(result.metric, judged.predictions[model])
    df = min(1.0, ratio(2 * losses.mean() ** 2, losses.var()))
    if f_tail(times * times if result.metric == "rmse" else times, df * result.rows, df * len(losses)) > _FALSE_ALARMS:
        return None
    return Finding("large_errors", "warning", {"days": result.days, "times": times})


def _with_misses(
    result: Monitoring, predictions: Records, fit: FittedModel, scorer: Scorer, dataset: Dataset
) -> Monitoring:
    monitored, columns = dataset.monitored, predictions.columns
    assert monitored is not None and dataset.days is not None and dataset.new is not None
    target = scorer.target(dataset.new)
    rows = np.flatnonzero(target.counted & np.isfinite(columns["fit"]))
    target, predicted, days = target.take(rows), columns["fit"][rows], monitored.days[monitored.recent][rows]
    errors = target.values - predicted
    worst = []
    for i in np.argsort(-np.abs(errors), kind="stable")[:_WORST_ROWS]:
        row, name = int(dataset.new.rows[rows[i]]), dataset.new[dataset.id].text(rows[i]) if dataset.id else None
        worst.append(Miss(row, name, to_date(days[i]), float(target.values[i]), float(predicted[i])))
    shown = dataset.days > to_days(result.last) - (_PERIODS_DRAWN + 1) * result.days
    series = _by_day(days, target.mass, actual=target.values, predicted=predicted)
    ends = {name: columns[name][rows][np.argsort(days)] for name in ("pred_low", "pred_high")}
    if shown.any():
        table = dataset.table.take(shown)
        earlier = scorer.target(table)
        before = _by_day(dataset.days[shown], earlier.mass, actual=earlier.values, predicted=fit.predict(table))
        series = {name: np.concatenate([before[name], values]) for name, values in series.items()}
    if len(np.unique(days)) == len(days):
        gap = np.full(len(series["day"]) - len(days), nan)
        series |= {name: np.concatenate([gap, values]) for name, values in ends.items()}
    return replace(result, bias=target.average(errors), worst=tuple(worst), series=Records(series))


@np.errstate(invalid="ignore")
def _by_day(days: Floats, weights: Floats, **columns: Floats) -> dict[str, Floats]:
    distinct, places = np.unique(days, return_inverse=True)
    totals = np.bincount(places, weights)
    return {"day": distinct} | {name: np.bincount(places, weights * one) / totals for name, one in columns.items()}
