"""Influential rows, for models that have no Cook's distance: DFBETAS picks a few, and a refit without them decides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any, Generic, TypeVar

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.models.checks import Judgement
from reportgen.models.glm.checks.verdicts import FEW_ROWS
from reportgen.models.glm.qr import column_norms
from reportgen.models.shifts import claims, coefficient_change
from reportgen.models.unusual_values import unusual_values
from reportgen.models.wald import WaldFit
from reportgen.results.common import Severity
from reportgen.sampling import sample_rows
from reportgen.table import Table

F = TypeVar("F", bound=WaldFit)
LEAST_SPARE = 0.05  # one less the leverage, where that is only approximate
_MOST_ROWS = 5
# An ordinary row's DFBETAS is about 1/√n in size, and fewer than one in a thousand is seven times that.
_LEAST, _UNUSUAL = 0.5, 7.0
_FAR = 2.0  # standard errors
_DWARFING = 0.2  # the fall in the residual SD


@dataclass(frozen=True)
class Found(Generic[F]):
    judgement: Judgement | None
    rows: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))  # counted among those with weight
    without: F | None = None  # the fit to the other rows, if the check failed

    def explain(self, check: Callable[[F], Judgement | None], fit: F) -> Judgement | None:
        """Another check of `fit`. A fault that goes with these rows is put down to them."""
        first = check(fit)
        if not (first and first.raised and self.without) or ((again := check(self.without)) and again.raised):
            return first
        return replace(first, verdict="explained", facts={**first.facts, "cause": "influential_rows"})


@dataclass(frozen=True)
class Influence(Generic[F]):
    fit: F
    dfbetas: Floats  # (rows with weight, design columns): roughly, each row's part in each coefficient, in model SEs
    refit: Callable[[Candidate, Table, F], F]
    dispersion: Callable[[F], float] | None = None  # of a model with normal errors

    @property
    def used(self) -> Ints:
        return np.arange(len(self.fit.table)) if self.fit.weights is None else np.flatnonzero(self.fit.weights)

    def check(self, dataset: Dataset, confidence: float) -> Found[F]:
        fit = self.fit
        pulls = np.nan_to_num(self.dfbetas[:, claims(fit)], posinf=0, neginf=0)
        if not pulls.size:
            return Found(None)
        sizes = np.abs(pulls).max(axis=1)
        facts: dict[str, Any] = {"dfbetas": float(sizes.max()), "heaviest": [], "lone": 0, "id": dataset.id}
        rows, few = _suspects(pulls), len(pulls) < FEW_ROWS
        clean = Found[F](Judgement("too_few" if few else "passed", facts))
        if not len(rows):
            return clean
        without = self._without(rows)
        if without is None or (change := self._change(without, confidence)) is None:
            return Found(Judgement("untested", facts))
        if not (change["swayed"] or change["error_fall"] >= _DWARFING):
            return clean
        names = [dataset.row_name(fit.table, int(position)) for position in self.used[rows]]
        facts = facts | {"heaviest": [dataset.row_name(fit.table, int(self.used[sizes.argmax()]))]}
        facts |= {"names": names, "count": len(rows), "props": False, "filter": None, "change": change}
        facts |= unusual_values(fit.table, self.used, rows, fit.candidate.formula, normal=bool(self.dispersion))
        plain = not few and (change["matters"] or change["shift"] >= _FAR or change["error_fall"] >= _DWARFING)
        severity: Severity = "serious" if change["reversed"] else "warning"
        return Found(Judgement("failed" if plain else "borderline", facts, severity), rows, without if plain else None)

    def _without(self, rows: Ints) -> F | None:
        """None where a comparison is then gone, and not changed."""
        fit = self.fit
        try:
            without = self.refit(fit.candidate, fit.table.take(np.delete(self.used, rows)), fit)
        except InputError:
            return None
        return without if without.design.names == fit.design.names and np.array_equal(without.kept, fit.kept) else None

    @np.errstate(invalid="ignore", divide="ignore")
    def _change(self, without: F, confidence: float) -> dict[str, Any] | None:
        after = _in_columns_of(self.fit, without)
        change = after and coefficient_change(self.fit, after, confidence, among=claims(self.fit))
        left = self.dispersion(without) / self.dispersion(self.fit) if self.dispersion else 1.0
        return change | {"error_fall": 1 - sqrt(left)} if change else None


def _in_columns_of(fit: F, other: F) -> F | None:
    """A refit learns its own `scale()`, polynomials and knots. Only the first two can be converted exactly."""
    rows, kept = other.table.take(sample_rows(len(other.table))), fit.kept
    old, new = (one.design.matrix(rows)[:, kept] for one in (fit, other))
    same = np.all(old == new, axis=0)
    if same.all():
        return other
    norms = column_norms(old).clip(1e-300)
    solved, _, rank, _ = np.linalg.lstsq(old / norms, new[:, ~same], rcond=None)
    if rank < kept.sum() or not np.allclose(
        old / norms @ solved, new[:, ~same], atol=1e-8 * np.abs(new[:, ~same]).max()
    ):
        return other if same[claims(fit)[kept]].all() else None
    converter = np.eye(len(kept))
    converter[np.ix_(kept, np.flatnonzero(kept)[~same])] = solved / norms[:, None]
    return other.converted(fit.design, converter)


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
