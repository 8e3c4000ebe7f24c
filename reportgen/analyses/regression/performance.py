"""How well the winner predicts, beside the response's spread and beside always predicting the mean."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from math import nan
from typing import Literal

import numpy as np

from reportgen.analyses.regression.heldout import Scored
from reportgen.arrays import Floats
from reportgen.metrics.ranking import classification, gain_curve
from reportgen.metrics.scoring import Outcome, score, score_predicted
from reportgen.models.glm import Fit
from reportgen.results.evaluation import Pairs, Performance
from reportgen.results.scores import MOST_TELLING_FIRST, Scores, SetName
from reportgen.sampling import sample_rows

_MOST_FOLDS_LISTED = 100
# A basis that is learnt in each fold would have to be refitted only to be listed.
_MOST_ROWS_REFITTED = 100_000
# Sorting every row of a huge set would move a curve by less than a hair.
_MOST_ROWS_RANKED = 200_000
# With more rows than this for each coefficient, leaving one out changes nothing that would show.
_MOST_ROWS_PER_COEFFICIENT = 1_000


def measure(winner: Fit, sets: Mapping[SetName, Scored], confidence: float) -> Performance:
    name = winner.candidate.name
    basis: SetName = next((one for one in MOST_TELLING_FIRST if one in sets and len(sets[one].outcome)), "train")
    scored = sets[basis]
    outcome, predictions, scores = scored.outcome, scored.predictions[name], scored.scores[name]
    baseline = score(outcome, scored.baseline)
    if outcome.threshold is not None:
        # The folds' means lean away from the rows that they predict, which would make any model look good.
        baseline = replace(baseline, auc=0.5, accuracy=max(outcome.mean, 1 - outcome.mean))
    loss = "rmse" if outcome.threshold is None else "log_loss" if np.isfinite(scores.log_loss) else "brier"
    return Performance(
        basis=basis,
        scores=replace(scores, folds=None),
        baseline=baseline,
        improvement=1 - _ratio(scores.of(loss), baseline.of(loss)),
        rmse_to_sd=_ratio(scores.rmse, scores.sd),
        error_factor=float(np.exp(min(scores.rmse_log, 700))),
        back_transformed=_back_transformed(winner),
        leave_one_out=_leave_one_out(winner, sets["train"]) if basis == "train" else None,
        fold_coefficients=_fold_coefficients(sets.get("cv"), winner),
        gain=gain_curve(*_bounded(outcome, predictions)),
        classification=classification(outcome, predictions, confidence),
        pairs=_pairs(outcome, predictions),
    )


def _back_transformed(fit: Fit) -> Literal["median", "mean"] | None:
    if fit.transform is None or fit.transform.linear:
        return None
    return "mean" if fit.smearing else "median"


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else nan


def _bounded(outcome: Outcome, predictions: Floats) -> tuple[Outcome, Floats]:
    if len(outcome) <= _MOST_ROWS_RANKED:
        return outcome, predictions
    rows = sample_rows(len(outcome), size=_MOST_ROWS_RANKED)
    return outcome.take(rows), predictions[rows]


def _pairs(outcome: Outcome, predictions: Floats) -> Pairs:
    rows = sample_rows(len(outcome), outcome.values, predictions)
    return Pairs(predictions[rows], outcome.values[rows])


def _fold_coefficients(cv: Scored | None, fit: Fit) -> tuple[Mapping[str, float], ...]:
    name = fit.candidate.name
    if cv is None or (fit.design.learns and len(fit.table) > _MOST_ROWS_REFITTED):
        return ()
    coefficients = cv.out_of_fold[name].coefficients
    return coefficients if len(coefficients) <= _MOST_FOLDS_LISTED else ()


def _leave_one_out(fit: Fit, train: Scored) -> Scores | None:
    """What leaving out each row would give with the model's columns as they are. It needs no further fit."""
    if not fit.least_squares or len(train.outcome) != len(fit.table) or fit.n > _MOST_ROWS_PER_COEFFICIENT * fit.rank:
        return None
    free = 1 - fit.leverage
    if (free < 1e-8).any():
        return None
    linear = fit.response - (fit.response - fit.linear) / free
    return score_predicted(Outcome(train.outcome.values, train.outcome.weights), fit.to_response(linear))
