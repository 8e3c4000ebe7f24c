"""Influential rows, for models that have no Cook's distance: DFBETAS picks a few, and a refit without them decides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import Any, Generic, TypeVar

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.models.checks import Judgement
from reportgen.models.glm.checks.verdicts import FEW_ROWS
from reportgen.models.shifts import claims, coefficient_change
from reportgen.models.unusual_values import unusual_values
from reportgen.models.wald import WaldFit
from reportgen.results.common import Severity
from reportgen.table import Table

F = TypeVar("F", bound=WaldFit)
LEAST_SPARE = 0.05  # one less the leverage, where that is only approximate
_MOST_ROWS = 5
# An ordinary row's DFBETAS is about 1/√n in size, and fewer than one in a thousand is seven times that.
_LEAST, _UNUSUAL = 0.5, 7.0
_FAR = 2.0  # standard errors
_DWARFING = 0.2  # the fall in the residual SD


@dataclass(frozen=True)
class Influence(Generic[F]):
    fit: F
    dfbetas: Floats  # (rows with weight, design columns): roughly, each row's part in each coefficient, in model SEs
    refit: Callable[[Candidate, Table, F], F]
    dispersion: Callable[[F], float] | None = None  # of a model with normal errors

    @property
    def used(self) -> Ints:
        return np.arange(len(self.fit.table)) if self.fit.weights is None else np.flatnonzero(self.fit.weights)

    def check(self, dataset: Dataset, confidence: float) -> tuple[Judgement | None, Ints]:
        """The verdict, and the rows behind it, counted among those with weight."""
        fit, nobody = self.fit, np.zeros(0, dtype=int)
        pulls = np.nan_to_num(self.dfbetas[:, claims(fit)], posinf=0, neginf=0)
        if not pulls.size:
            return None, nobody
        sizes = np.abs(pulls).max(axis=1)
        facts: dict[str, Any] = {"dfbetas": float(sizes.max()), "heaviest": [], "lone": 0, "id": dataset.id}
        rows, few = _suspects(pulls), len(pulls) < FEW_ROWS
        if not len(rows) or (change := self._change_without(rows, confidence)) is None:
            return Judgement("untested" if len(rows) else "too_few" if few else "passed", facts), nobody
        if not (change["swayed"] or change["error_fall"] >= _DWARFING):
            return Judgement("too_few" if few else "passed", facts), nobody
        names = [dataset.row_name(fit.table, int(position)) for position in self.used[rows]]
        facts |= {"heaviest": [dataset.row_name(fit.table, int(self.used[sizes.argmax()]))]}
        facts |= {"names": names, "count": len(rows), "props": False, "filter": None, "change": change}
        facts |= unusual_values(fit.table, self.used, rows, fit.candidate.formula, normal=bool(self.dispersion))
        plain = not few and (change["matters"] or change["shift"] >= _FAR or change["error_fall"] >= _DWARFING)
        severity: Severity = "serious" if change["reversed"] else "warning"
        return Judgement("failed" if plain else "borderline", facts, severity), rows

    def _change_without(self, rows: Ints, confidence: float) -> dict[str, Any] | None:
        fit = self.fit
        try:
            without = self.refit(fit.candidate, fit.table.take(np.delete(self.used, rows)), fit)
        except InputError:
            return None
        if without.design.names != fit.design.names or not np.array_equal(without.kept, fit.kept):
            return None  # a comparison is gone, and not changed
        # The refit learns its own knots, so the coefficients of a curve are not comparable.
        change = coefficient_change(fit, without, confidence, among=claims(fit))
        left = self.dispersion(without) / self.dispersion(fit) if self.dispersion else 1.0
        return change and change | {"error_fall": 1 - sqrt(left)}


def _suspects(pulls: Floats) -> Ints:
    """The few unusual rows that push one coefficient farthest one way, if together they move it by a standard error."""
    limit = max(_LEAST, _UNUSUAL / sqrt(len(pulls)))
    best, farthest = np.zeros(0, dtype=int), 1.0
    for column in (*pulls.T, *-pulls.T):
        rows = np.flatnonzero(column >= limit)
        rows = rows[np.argsort(-column[rows], kind="stable")][:_MOST_ROWS]
        if column[rows].sum() > farthest:
            best, farthest = rows, column[rows].sum()
    return best
