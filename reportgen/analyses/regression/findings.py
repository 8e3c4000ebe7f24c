"""What the scores say that limits trust."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf, isfinite, isnan, log, sqrt

import numpy as np

from reportgen.analyses.regression.heldout import Scored
from reportgen.analyses.regression.selection import Selection
from reportgen.candidates import Candidate
from reportgen.formula import deparse, names_in
from reportgen.models import kind_of
from reportgen.models.kind import FittedModel
from reportgen.models.wald import WaldFit
from reportgen.results.common import Finding, Severity
from reportgen.results.evaluation import Comparison, Performance, PredictionSummary
from reportgen.results.model import ModelResult
from reportgen.results.scores import HIGHER_IS_BETTER, SetName
from reportgen.tails import f_tail

OVERFIT_RATIO, SERIOUS_OVERFIT_RATIO = 1.25, 2.0
OVERFIT_STD_ERRORS = 2.5
# With more rows than this for each coefficient, a gap between two sets is luck or drift, not overfitting.
OVERFIT_ROWS_PER_COEFFICIENT = 10
SLIGHT_IMPROVEMENT = 0.025
MANY_ROWS = 0.05
_SOME_OF_THE_LOG = 0.1
_SETTINGS = 5  # as in a central composite design
_FEW_TERMS = 3


def findings_of(
    selection: Selection, model: ModelResult, performance: Performance, new: PredictionSummary | None
) -> list[Finding]:
    winner, sets, comparison = selection.winner, selection.sets, selection.comparison
    candidates = [fit.candidate for fit in selection.fits]
    findings = [no_better_than_mean(winner, model, sets, performance), overfitting(winner, model, sets, performance)]
    if comparison and selection.plan.rule != "named":
        findings += [near_tie(comparison, winner.candidate.name), sweep_edge(winner.candidate, candidates, comparison)]
    findings += [unseen_levels(winner.candidate.name, sets, new), extrapolation(new), idle_arithmetic(candidates)]
    return [finding for finding in findings if finding]


def overfitting(
    winner: FittedModel, model: ModelResult, sets: Mapping[SetName, Scored], performance: Performance
) -> Finding | None:
    name, train, size = winner.candidate.name, sets["train"], winner.df_model
    held = performance.leave_one_out if performance.basis == "train" else performance.scores
    metric = _loss_metric(performance)
    if held is None or kind_of(winner.candidate).memorizes or metric in HIGHER_IS_BETTER:
        return None
    if size <= 2 or model.fit.n > OVERFIT_ROWS_PER_COEFFICIENT * size:
        return None
    if performance.basis == "train" and _is_a_design(winner):
        return None  # a design of factors is there to compare its groups, and fixes this ratio whatever the data
    if performance.basis == "train" and size <= _FEW_TERMS:
        return None  # so small a model has only too few rows, which a check says
    seen, unseen = train.scores[name].of(metric), held.of(metric)
    if not unseen > max(OVERFIT_RATIO * seen, 1e-8 * performance.baseline.of(metric)):
        return None
    power = 2 if metric == "rmse" else 1
    if seen and power * log(unseen / seen) <= OVERFIT_STD_ERRORS * _luck(train, name, metric, performance):
        return None
    facts = {"metric": metric, "train": seen, "held_out": unseen, "rows": model.fit.n, "coefficients": model.fit.rank}
    facts["leave_one_out"] = performance.basis == "train"
    return Finding("overfitting", "serious" if unseen > SERIOUS_OVERFIT_RATIO * seen else "warning", facts)


def _is_a_design(fit: FittedModel) -> bool:
    """Whether every predictor is a factor, or a number with as few settings as an experiment gives it."""
    factors = {name for node in fit.design.variables if deparse(node) in fit.design.levels for name in names_in(node)}
    others = (name for name in fit.design.formula.predictors if name not in factors)
    return all(len(np.unique(fit.table[name].values)) <= _SETTINGS for name in others)


def no_better_than_mean(
    winner: FittedModel, model: ModelResult, sets: Mapping[SetName, Scored], performance: Performance
) -> Finding | None:
    if not winner.candidate.formula.terms or not isfinite(performance.improvement):
        return None
    metric, improvement = _loss_metric(performance), performance.improvement
    if performance.offset_only and performance.offset_only.of(metric):
        improvement = 1 - performance.scores.of(metric) / performance.offset_only.of(metric)
    facts = {
        "metric": metric,
        "held_out": performance.basis != "train",
        "score": performance.scores.of(metric),
        "baseline": performance.benchmark.of(metric),
    }
    if performance.basis == "train":
        if model.endogenous or model.absorbed:
            return None  # instruments do not aim at a close fit, and the test of the slopes leaves out absorbed levels
        # A transformed response is judged on its own scale, which these scores are not on.
        if improvement < -SLIGHT_IMPROVEMENT / 10 and model.least_squares and not model.response_transform:
            return Finding("no_better_than_mean", "serious", facts)
        # Beside a blocking factor, one clear term may be lost in the test of the whole.
        tests = [row.p_value for row in model.anova.type2 if isfinite(row.p_value)] if model.anova else []
        if len(winner.candidate.formula.terms) == 1 and tests and winner.design.levels:
            return None  # that is the comparison of the groups again, and no fault
        if not _overall_p_value(winner, model) > 0.05 or (0 < len(tests) <= _FEW_TERMS and min(tests) < 0.05):
            return None
        return Finding("no_better_than_mean", "warning", facts)
    if performance.r_squared_log > _SOME_OF_THE_LOG:
        return None  # it predicts ratios, though a few large values may spoil its RMSE
    if improvement <= 0:
        return Finding("no_better_than_mean", "serious", facts)
    if improvement > SLIGHT_IMPROVEMENT:
        return None
    assert performance.basis != "new"
    held = sets[performance.basis]
    gains = held.target.losses(metric, held.baseline)
    gains -= held.target.losses(metric, held.predictions[winner.candidate.name])
    unclear = held.target.average(gains) < held.std_error(gains)
    return Finding("no_better_than_mean", "warning", facts) if unclear else None


def near_tie(comparison: Comparison, selected: str) -> Finding | None:
    tied = [standing.name for standing in comparison.standings if standing.near_tie]
    if len(tied) < 2 or selected not in tied:
        return None
    simplest = comparison.near_ties[0].name
    return Finding("near_tie", "note", {"models": tied, "simplest": simplest, "selected": selected})


def sweep_edge(winner: Candidate, candidates: Sequence[Candidate], comparison: Comparison) -> Finding | None:
    for parameter, value in winner.sweep.items():
        family = [candidate for candidate in candidates if candidate.key == winner.key]
        values = sorted({candidate.sweep[parameter] for candidate in family})
        # Nothing lies below a degree, or a number of knots, of 1.
        at_floor = value in (0, 1) and all(float(one).is_integer() for one in values)
        if parameter in winner.options.settings and value in (0, 1):  # the ends of a setting's range
            continue
        if len(values) < 2 or not (value == values[-1] or (value == values[0] and not at_floor)):
            continue
        flat = any(comparison.standing(one.name).near_tie for one in family if one.sweep[parameter] != value)
        facts = {"model": winner.key[-1], "parameter": parameter, "value": value, "largest": value == values[-1]}
        return Finding("sweep_edge", "note" if flat else "warning", facts | {"flat": flat})
    return None


def unseen_levels(name: str, sets: Mapping[SetName, Scored], new: PredictionSummary | None) -> Finding | None:
    scores = [scored.scores[name] for key, scored in sets.items() if key != "train"]
    held_out, new_rows = sum(one.unpredicted for one in scores), new.unseen_level if new else 0
    if not held_out and not new_rows:
        return None
    many = any(one.unpredicted > MANY_ROWS * (one.n + one.unpredicted) for one in scores)
    return Finding("unseen_levels", "warning" if many or new_rows else "note", {"held_out": held_out, "new": new_rows})


def extrapolation(new: PredictionSummary | None) -> Finding | None:
    if new is None or not new.extrapolated:
        return None
    severity: Severity = "warning" if new.extrapolated > MANY_ROWS * new.rows else "note"
    facts = {"rows": new.extrapolated, "total": new.rows, "id": new.id, "first": new.first_outside}
    return Finding("extrapolation", severity, facts)


def idle_arithmetic(candidates: Sequence[Candidate]) -> Finding | None:
    for candidate in candidates:
        if part := candidate.formula.idle_arithmetic:
            return Finding("idle_arithmetic", "warning", {"model": candidate.name, "part": part})
    return None


def _luck(train: Scored, name: str, metric: str, performance: Performance) -> float:
    """The standard error of the log of the ratio of held-out loss to training loss.

    It comes from the training losses alone, so that a few wild predictions cannot hide behind their own spread.
    """
    losses, n = train.target.losses(metric, train.predictions[name]), len(train.target)
    relative = train.std_error(losses) / train.target.average(losses)
    if metric == "rmse":
        relative = max(relative, sqrt(2 / n))  # as for normal errors; a few rows often show less
    return relative * sqrt(1 + n / performance.scores.n) if performance.basis in ("validation", "test") else relative


def _loss_metric(performance: Performance) -> str:
    return next((metric for metric in ("log_loss", "concordance") if isfinite(performance.scores.of(metric))), "rmse")


def _overall_p_value(fit: FittedModel, model: ModelResult) -> float:
    """Of the test that all the terms together explain nothing."""
    statistics = model.fit
    if isfinite(statistics.f_p_value):
        return statistics.f_p_value
    if isnan(statistics.null_deviance) and isinstance(fit, WaldFit):
        return fit.joint_test(np.asarray(fit.design.assign) > 0)[2]
    df = statistics.df_null - statistics.df_residual
    if isnan(df):
        df = fit.df_model - model.has_intercept
    if df <= 0 or not statistics.dispersion > 0:
        return 0.0
    ratio = max(statistics.null_deviance - statistics.deviance, 0) / df / statistics.dispersion
    return f_tail(ratio, df, inf if isnan(model.df_test) else model.df_test)
