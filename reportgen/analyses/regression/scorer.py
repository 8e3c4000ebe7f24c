"""The one measure by which all of an analysis's candidates are scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.regression.offsets import exposure_of, offset_only
from reportgen.arrays import Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError, blame, did_you_mean
from reportgen.formula import find_column
from reportgen.metrics.classes import ClassTarget
from reportgen.metrics.targets import NumberTarget, Target
from reportgen.models import kind_of
from reportgen.models.kind import FittedModel
from reportgen.resampling.units import numbered
from reportgen.results.scores import TargetKind
from reportgen.spec.keys import Evaluation
from reportgen.table import Table

_NEEDS = {
    **dict.fromkeys(("log_loss", "accuracy", "brier"), "`family: binomial`, `ordinal` or `multinomial`"),
    "auc": "a yes/no response and `family: binomial`",
    "concordance": "a survival response",
}


@dataclass(frozen=True, eq=False)
class Scorer:
    reference: FittedModel  # says what the outcome is
    kind: TargetKind
    metric: str
    weights: str | None
    threshold: float
    offset_only: Candidate | None  # the baseline, in place of the mean, where a candidate has an offset
    group: str | None

    def groups(self, table: Table) -> Ints | None:
        """New rows may lack the column. One that lacks a value stands alone."""
        if self.group is None or self.group not in table:
            return None
        column = table[self.group]
        codes = np.unique(column.values, return_inverse=True)[1]
        return numbered(np.where(column.missing, len(table) + np.arange(len(table)), codes))

    def target(self, table: Table) -> Target:
        target = _target(self.reference, table, self.threshold)
        offset = self.offset_only
        known = offset and self.kind == "number" and all(name in table for name in offset.formula.columns)
        if offset and known and isinstance(target, NumberTarget):
            target = replace(target, exposure=exposure_of(offset, table))
        if not self.weights or self.weights not in table:
            return target
        return replace(target, weights=table[self.weights].values * target.mass)


def named_fit(fits: Sequence[FittedModel], settings: Evaluation) -> FittedModel | None:
    """The model that the spec asks for by name."""
    name = settings.select.model
    by_name = {fit.candidate.name: fit for fit in fits}
    if name is None or name in by_name:
        return None if name is None else by_name[name]
    members = [fit.candidate.name for fit in fits if fit.candidate.key[-1] == name]
    hint = f' Name one member of the sweep, such as "{members[0]}".' if members else did_you_mean(name, by_name)
    hint = hint or f' Name one, such as "{fits[0].candidate.name}".'
    raise InputError(f'"{name}" is not one of the candidates.{hint}', ("evaluation", "select", "model"))


def scorer_for(fits: Sequence[FittedModel], settings: Evaluation) -> Scorer:
    """A least-squares model of a 0/1 response is scored as its logistic rivals are."""
    targets = [_target(fit, fit.table.take(slice(0, 1)), settings.threshold) for fit in fits]
    kinds = [target.kind for target in targets]
    levels = [target.levels if isinstance(target, ClassTarget) else () for target in targets]
    for fit, kind, own in zip(fits, kinds, levels, strict=True):
        if (kind != kinds[0] and {kind, kinds[0]} != {"number", "binary"}) or own != levels[0]:
            problem = f'predicts another kind of outcome than "{fits[0].candidate.name}", so they cannot compete.'
            raise InputError(f'{problem} To set them side by side, write "evaluation: none".', fit.candidate.key)
    place = kinds.index("binary") if "binary" in kinds else 0
    default = targets[place].metrics[0] if len(set(kinds)) == 1 else "brier"
    metric = settings.select.metric or default
    if metric not in targets[place].metrics:
        need = _NEEDS.get(metric, "a numeric response")
        raise InputError(f"{metric} needs {need}. Use {default} here.", ("evaluation", "select", "metric"))
    weights = {fit.candidate.weights for fit in fits}
    shared = weights.pop() if len(weights) == 1 else None
    baseline = offset_only(fit.candidate for fit in fits) if isinstance(targets[place], NumberTarget) else None
    group = find_column(settings.group, fits[0].table.columns) if settings.group else None
    return Scorer(fits[place], kinds[place], metric, shared, settings.threshold, baseline, group)


def _target(fit: FittedModel, table: Table, threshold: float) -> Target:
    with blame(*fit.candidate.key):
        return kind_of(fit.candidate).target(fit, table, threshold)
