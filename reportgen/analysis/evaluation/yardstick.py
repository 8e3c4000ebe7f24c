"""The one measure by which all of a spec's candidates are scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.evaluation.scoring import Outcome
from reportgen.arrays import Floats
from reportgen.errors import InputError, did_you_mean
from reportgen.fitting import Fit
from reportgen.formula import Call, Name, deparse, evaluate
from reportgen.spec.model import Evaluation
from reportgen.table import Table

_BINARY_ONLY = ("log_loss", "auc", "accuracy", "brier")
_NUMERIC_ONLY = ("rmse_relative", "rmse_log")


@dataclass(frozen=True, eq=False)
class Yardstick:
    reference: Fit  # says what the outcome is
    metric: str
    weights: str | None
    threshold: float | None  # set for a binary outcome

    def outcome(self, table: Table) -> Outcome:
        weights = _trials(self.reference, table)
        if self.weights and self.weights in table:
            weights = table[self.weights].values * (1 if weights is None else weights)
        return Outcome(self.reference.observed(table), weights, self.threshold)

    @property
    def scale(self) -> str | None:
        """The left side, where it cannot be undone."""
        response = self.reference.candidate.formula.response
        plain = isinstance(response, Name) or self.reference.transform or self.reference.family.binary
        return None if plain else deparse(response)


def named_fit(fits: Sequence[Fit], settings: Evaluation) -> Fit | None:
    """The model that the spec asks for by name."""
    name = settings.select.model
    by_name = {fit.candidate.name: fit for fit in fits}
    if name is None or name in by_name:
        return None if name is None else by_name[name]
    members = [fit.candidate.name for fit in fits if fit.candidate.key == name]
    hint = f' Name one member of the sweep, such as "{members[0]}".' if members else did_you_mean(name, by_name)
    raise InputError(f'"{name}" is not one of the candidates.{hint}', ("evaluation", "select", "model"))


def rivals_of(fits: Sequence[Fit], named: Fit | None) -> list[Fit]:
    """The fits that predict the same quantity. The others can be in a spec only when it names its model."""
    reference = named or fits[0]
    others = {_left_side(fit): fit for fit in fits if _left_side(fit) != _left_side(reference)}
    apart = {
        side: fit
        for side, fit in others.items()
        if not np.allclose(fit.observed(fit.table), reference.observed(fit.table), 1e-9, 0, equal_nan=True)
    }
    if apart and named is None:
        other = next(iter(apart.values())).candidate
        raise InputError(
            f"this model predicts {deparse(other.formula.response)} and {reference.candidate.name} predicts "
            f"{_left_side(reference)[0]}. One cannot be turned into the other, so their errors do not compare. "
            "Give both the same left side, or choose one with evaluation.select.model.",
            ("models", other.key),
        )
    return [fit for fit in fits if _left_side(fit) not in apart]


def yardstick_for(rivals: Sequence[Fit], settings: Evaluation) -> Yardstick:
    reference = next((fit for fit in rivals if fit.family.binary), rivals[0])
    weights = {fit.candidate.weights for fit in rivals}
    binary = _counts_events(reference)
    default = "rmse" if not binary else "log_loss" if all(fit.family.binary for fit in rivals) else "brier"
    metric = settings.select.metric or default
    if metric in (_NUMERIC_ONLY if binary else _BINARY_ONLY):
        need = "a numeric response" if binary else "a yes/no response and `family: binomial`"
        raise InputError(f"{metric} needs {need}. Use {default} here.", ("evaluation", "select", "metric"))
    shared = weights.pop() if len(weights) == 1 else None
    return Yardstick(reference, metric, shared, settings.threshold if binary else None)


def _left_side(fit: Fit) -> tuple[str, bool]:
    return deparse(fit.candidate.formula.response), fit.family.binary


def _counts_events(fit: Fit) -> bool:
    """A proportion without its number of trials is scored as a number."""
    if not fit.family.binary:
        return False
    return fit.weights is not None or bool(((fit.response == 0) | (fit.response == 1)).all())


def _trials(fit: Fit, table: Table) -> Floats | None:
    response = fit.candidate.formula.response
    if not (isinstance(response, Call) and response.function == "cbind"):
        return None
    successes, failures = (evaluate(argument, table).values for argument in response.args)
    trials: Floats = successes + failures
    return trials
