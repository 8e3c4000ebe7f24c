"""The one measure by which all of a spec's candidates are scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import InputError, did_you_mean
from reportgen.metrics.scoring import Outcome
from reportgen.models.glm import Fit
from reportgen.spec.keys import Evaluation
from reportgen.table import Table

_BINARY_ONLY = ("log_loss", "auc", "accuracy", "brier")
_NUMERIC_ONLY = ("rmse_relative", "rmse_log")


@dataclass(frozen=True, eq=False)
class Scorer:
    reference: Fit  # says what the outcome is
    metric: str
    weights: str | None
    threshold: float | None  # set for a binary outcome

    def outcome(self, table: Table) -> Outcome:
        weights = self.reference.trials(table)
        if self.weights and self.weights in table:
            weights = table[self.weights].values * (1 if weights is None else weights)
        return Outcome(self.reference.observed(table), weights, self.threshold)


def named_fit(fits: Sequence[Fit], settings: Evaluation) -> Fit | None:
    """The model that the spec asks for by name."""
    name = settings.select.model
    by_name = {fit.candidate.name: fit for fit in fits}
    if name is None or name in by_name:
        return None if name is None else by_name[name]
    members = [fit.candidate.name for fit in fits if fit.candidate.key[-1] == name]
    hint = f' Name one member of the sweep, such as "{members[0]}".' if members else did_you_mean(name, by_name)
    hint = hint or f' Name one, such as "{fits[0].candidate.name}".'
    raise InputError(f'"{name}" is not one of the candidates.{hint}', ("evaluation", "select", "model"))


def scorer_for(fits: Sequence[Fit], settings: Evaluation) -> Scorer:
    reference = next((fit for fit in fits if fit.family.binary), fits[0])
    weights = {fit.candidate.weights for fit in fits}
    binary = _counts_events(reference)
    default = "rmse" if not binary else "log_loss" if all(fit.family.binary for fit in fits) else "brier"
    metric = settings.select.metric or default
    if metric in (_NUMERIC_ONLY if binary else _BINARY_ONLY):
        need = "a numeric response" if binary else "a yes/no response and `family: binomial`"
        raise InputError(f"{metric} needs {need}. Use {default} here.", ("evaluation", "select", "metric"))
    shared = weights.pop() if len(weights) == 1 else None
    return Scorer(reference, metric, shared, settings.threshold if binary else None)


def _counts_events(fit: Fit) -> bool:
    """A proportion without its number of trials is scored as a number."""
    if not fit.family.binary:
        return False
    return fit.weights is not None or bool(((fit.response == 0) | (fit.response == 1)).all())
