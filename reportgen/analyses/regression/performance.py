"""How well the winner predicts, beside the response's spread and beside always predicting the mean."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite, nan

import numpy as np

from reportgen.analyses.regression.heldout import Scored
from reportgen.analyses.regression.standings import error_of
from reportgen.arrays import Floats
from reportgen.metrics.classes import ClassTarget
from reportgen.metrics.ranking import classification, gain_curve
from reportgen.metrics.targets import NumberTarget, Target
from reportgen.models import kind_of
from reportgen.models.kind import FittedModel
from reportgen.results.evaluation import Pairs, Performance
from reportgen.results.model import ModelResult
from reportgen.results.scores import MOST_TELLING_FIRST, Scores, SetName
from reportgen.sampling import sample_rows

_MOST_FOLDS_LISTED = 100
_FEWEST_NEW_ROWS = 20
# A basis that is learnt in each fold would have to be refitted only to be listed.
_MOST_ROWS_REFITTED = 100_000
# Sorting every row of a huge set would move a curve by less than a hair.
_MOST_ROWS_RANKED = 200_000


def measure(winner: FittedModel, model: ModelResult, sets: Mapping[SetName, Scored], confidence: float) -> Performance:
    name = winner.candidate.name
    basis: SetName = next((one for one in MOST_TELLING_FIRST if one in sets and len(sets[one].target)), "train")
    scored = sets[basis]
    target, predictions, scores = scored.target, scored.predictions[name], scored.scores[name]
    baseline, loss = target.baseline(scored.means), target.main_loss(scores)
    performance = Performance(
        basis=basis,
        scores=replace(scores, folds=None),
        baseline=baseline,
        improvement=1 - _ratio(error_of(loss, scores), error_of(loss, baseline)) if isfinite(scores.of(loss)) else nan,
        rmse_to_sd=_ratio(scores.rmse, scores.sd),
        error_factor=float(np.exp(min(scores.rmse_log, 700))),
        back_transformed=model.back_transformed,
        leave_one_out=_leave_one_out(winner, sets["train"]) if basis == "train" else None,
        fold_coefficients=_fold_coefficients(sets.get("cv"), winner),
        gain=None,
        classification=classification(scored.sample(name), confidence),
        pairs=Pairs(np.empty(0), np.empty(0)),
    )
    if isinstance(target, ClassTarget):
        return replace(performance, class_confusion=target.confusion(predictions))
    if not isinstance(target, NumberTarget):
        return performance
    rates = target.as_rates(predictions)
    logged = model.response_transform == "log" and model.back_transformed == "median"
    return replace(
        performance,
        gain=gain_curve(*_bounded(target, predictions)),
        pairs=_pairs(*rates),
        offset_only=None if scored.offset_only is None else target.score(scored.offset_only),
        rates=target.exposure is not None,
        rate_gain=None if target.exposure is None else gain_curve(*_bounded(*rates)),
        r_squared_log=_r_squared_log(target, scores) if logged else nan,
    )


def measure_new(fit: FittedModel, model: ModelResult, new: Scored | None, confidence: float) -> Performance | None:
    """New rows with outcomes are judged as a test set is, if they are enough for its curves."""
    if new is None or len(new.target) < _FEWEST_NEW_ROWS:
        return None
    return replace(measure(fit, model, {"test": new}, confidence), basis="new")


def _r_squared_log(target: NumberTarget, scores: Scores) -> float:
    if not isfinite(scores.rmse_log):
        return nan
    return 1 - _ratio(scores.rmse_log**2, replace(target, values=np.log(target.values)).variance)


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else nan


def _bounded(target: NumberTarget, predictions: Floats) -> tuple[NumberTarget, Floats]:
    if len(target) <= _MOST_ROWS_RANKED:
        return target, predictions
    rows = sample_rows(len(target), size=_MOST_ROWS_RANKED)
    return target.take(rows), predictions[rows]


def _pairs(target: Target, predictions: Floats) -> Pairs:
    rows = sample_rows(len(target), target.values, predictions)
    return Pairs(predictions[rows], target.values[rows])


def _fold_coefficients(cv: Scored | None, fit: FittedModel) -> tuple[Mapping[str, float], ...]:
    name = fit.candidate.name
    if cv is None or (fit.design.learns and len(fit.table) > _MOST_ROWS_REFITTED):
        return ()
    coefficients = cv.out_of_fold[name].coefficients
    return coefficients if len(coefficients) <= _MOST_FOLDS_LISTED else ()


def _leave_one_out(fit: FittedModel, train: Scored) -> Scores | None:
    predictions = kind_of(fit.candidate).leave_one_out(fit) if len(train.target) == len(fit.table) else None
    return None if predictions is None else train.target.score_known(predictions)
