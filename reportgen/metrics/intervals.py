"""A confidence interval for each held-out score. The predictions are taken as given: only the scored rows vary."""

from __future__ import annotations

from dataclasses import replace
from math import inf, isfinite, nan

import numpy as np

from reportgen.metrics.calibration import calibration
from reportgen.metrics.sample import ScoredRows
from reportgen.metrics.targets import BinaryTarget, NumberTarget
from reportgen.results.common import Estimate
from reportgen.results.scores import Scores
from reportgen.tails import critical, ratio

_FEWEST_UNITS = 5


def with_intervals(scores: Scores, sample: ScoredRows, confidence: float) -> Scores:
    """Each interval lies about the score as given, which may be a mean over repeated folds."""
    binary = isinstance(sample.target, BinaryTarget)
    trials, found = sample.by_trial() if binary else sample, {}
    for metric in sample.target.metrics:
        own = sample if metric in NumberTarget.metrics else trials  # an RMSE is of the rows' proportions
        if own.units >= _FEWEST_UNITS and isfinite(value := scores.of(metric)):
            found[metric] = _interval(metric, value, own, confidence)
    if binary and trials.units >= _FEWEST_UNITS:
        fitted = calibration(trials, confidence)
        scores = replace(scores, **{name: one.value for name, one in fitted.items()})  # type: ignore[arg-type]
        found |= fitted
    found = {name: one for name, one in found.items() if isfinite(one.high - one.low) and one.low < one.high}
    auc = found.get("auc", Estimate(nan, nan, nan))
    return replace(scores, intervals=found, auc_low=auc.low, auc_high=auc.high)


@np.errstate(all="ignore")
def _interval(metric: str, value: float, sample: ScoredRows, confidence: float) -> Estimate:
    """A mean loss is positive and skewed, so its t interval is made on the log scale, by the delta method."""
    target = sample.target
    losses = target.losses(metric, sample.predictions)
    if metric == "accuracy":
        return sample.share(1 - losses, confidence, value)
    if metric in ("auc", "concordance"):
        quantile = critical(confidence, inf) if sample.groups is None else sample.critical(confidence)
        if sample.independent:
            # DeLong's variance divides by one less than each outcome's count, and Harrell's C's by the count itself.
            counts = sample.units * np.where(target.values, target.mean, 1 - target.mean)
            factor = counts / (counts - 1) if metric == "auc" else 1
            losses = (losses - target.average(losses)) * np.sqrt(factor * (1 - 1 / sample.units))
        margin = quantile * sample.std_error(losses)
        return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0))
    relative = losses * ratio(1, target.average(losses))
    if metric == "r_squared":  # the variance in its denominator is estimated from the same rows
        squares = (target.values - target.mean) ** 2
        relative -= squares / target.average(squares)
    margin = sample.critical(confidence) * sample.std_error(relative)
    spread = float(np.exp(margin / 2 if metric.startswith("rmse") else margin))
    if metric == "r_squared":
        return Estimate(value, 1 - (1 - value) * spread, 1 - (1 - value) / spread)
    return Estimate(value, value / spread, value * spread)
