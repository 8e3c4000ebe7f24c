"""How well predictions order the rows: the gain curve and, for a binary outcome, ROC, calibration and confusion."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.metrics.sample import ScoredRows
from reportgen.metrics.targets import BinaryTarget, NumberTarget, Target, ranked_mass
from reportgen.results.common import Curve, Estimate
from reportgen.results.evaluation import CalibrationBin, Classification, Confusion, DecisionCurve, Gain
from reportgen.tails import ratio, wilson

_CURVE_POINTS = 400
_TOP = 0.2
_BINS, _FEWEST_BINS, _ROWS_PER_BIN = 10, 3, 20


def gain_curve(target: NumberTarget, predictions: Floats) -> Gain | None:
    if len(target) < 2 or not target.variance or not np.isfinite(predictions).all():
        return None
    # A shift changes neither the order nor the relative Gini, and gives negative outcomes a total to share out.
    floor = min(target.least, 0.0)
    target = replace(target, values=target.values - floor)
    model = _gains(target, predictions)
    if not isinstance(target, BinaryTarget):
        ideal = _gains(target, target.values)
    else:
        ideal = Curve(np.array([0, target.mean, 1]), np.array([0.0, 1, 1]))
    model_area, ideal_area = (float(np.trapezoid(curve.y, curve.x)) - 0.5 for curve in (model, ideal))
    if ideal_area <= 0:
        return None
    top, ideal_top = (float(np.interp(_TOP, curve.x, curve.y)) for curve in (model, ideal))
    return Gain(model_area / ideal_area, top, ideal_top, floor, _thinned(model), _thinned(ideal))


def classification(sample: ScoredRows, confidence: float) -> Classification | None:
    target, predictions = sample.target, sample.predictions
    if not isinstance(target, BinaryTarget) or len(target) == 0 or not 0 < target.mean < 1:
        return None
    mass, events = ranked_mass(target, predictions)
    roc = Curve(_cumulative((mass - events)[::-1]), _cumulative(events[::-1]))
    bins = _calibration(target, predictions, confidence)
    confusion = _confusion(target, predictions > target.threshold)
    measures = _at_threshold(sample.by_trial(), target.threshold, confidence)
    return Classification(confusion, bins, _thinned(roc), measures, _decision_curve(target, predictions))


def _at_threshold(trials: ScoredRows, threshold: float, confidence: float) -> dict[str, Estimate]:
    """Each is the share that is classified correctly, among some of the trials."""
    event, flagged = trials.target.values > 0, trials.predictions > threshold
    correct = (event == flagged).astype(float)
    among = {"sensitivity": event, "specificity": ~event, "ppv": flagged, "npv": ~flagged}
    members = {name: np.flatnonzero(mask) for name, mask in among.items()}
    return {name: trials.take(rows).share(correct[rows], confidence) for name, rows in members.items()}


def _decision_curve(target: Target, predictions: Floats) -> DecisionCurve:
    """At each whole percentage (Vickers and Elkin, 2006)."""
    thresholds, bins = np.arange(1, 100) / 100, np.ceil(predictions.clip(0, 1) * 100 - 1e-10).astype(np.intp)
    shares = target.mass / target.mass.sum()
    flagged, hits = (np.bincount(bins, shares * values, 101)[:1:-1].cumsum()[::-1] for values in (1, target.values))
    odds = thresholds / (1 - thresholds)
    return DecisionCurve(thresholds, hits - (flagged - hits) * odds, target.mean - (1 - target.mean) * odds)


def _gains(target: Target, predictions: Floats) -> Curve:
    mass, totals = ranked_mass(target, predictions)
    return Curve(_cumulative(mass[::-1]), _cumulative(totals[::-1]))


def _cumulative(values: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(values) / values.sum()])


def _thinned(curve: Curve) -> Curve:
    """Points evenly spread along a rising curve."""
    if len(curve.x) <= _CURVE_POINTS:
        return curve
    along = curve.x + curve.y
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _CURVE_POINTS)))
    return Curve(curve.x[kept], curve.y[kept])


def _confusion(target: Target, flagged: Bools) -> Confusion:
    events = target.mass * target.values
    others = target.mass - events
    hit, miss = float(events[flagged].sum()), float(events[~flagged].sum())
    alarm, clear = float(others[flagged].sum()), float(others[~flagged].sum())
    rates = hit / (hit + miss), clear / (clear + alarm), alarm / (clear + alarm)
    return Confusion(hit, alarm, miss, clear, *rates, precision=ratio(hit, hit + alarm))


def _calibration(target: Target, predictions: Floats, confidence: float) -> tuple[CalibrationBin, ...]:
    """Bins of about equal numbers of rows, with Wilson's interval for the share of events in each."""
    count = int(np.clip(target.mass.sum() // _ROWS_PER_BIN, _FEWEST_BINS, _BINS))
    edges = np.quantile(predictions, np.arange(1, count) / count)
    bins = np.searchsorted(edges, predictions - 1e-12)
    n, expected, events = (np.bincount(bins, target.mass * values) for values in (1, predictions, target.values))
    expected, events, n = expected[n > 0], events[n > 0], n[n > 0]
    rows = np.column_stack([n, expected / n, events / n, *wilson(events, n, confidence)])
    return tuple(CalibrationBin(*row) for row in rows.tolist())
