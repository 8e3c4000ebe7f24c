"""How rows are dealt into folds, and what cross-validation hands back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.arrays import Bools, Floats, Ints

Coefficients = dict[str, float]


@dataclass(frozen=True, eq=False)
class Folds:
    labels: Ints  # from 0, for each row
    kind: Literal["k_fold", "loo", "rolling"] = "k_fold"

    @cached_property
    def count(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def predicted(self) -> range:
        """A rolling fold is predicted from those before it, so the first is not predicted."""
        return range(int(self.kind == "rolling"), self.count)

    def training(self, fold: int) -> Bools:
        rows: Bools = self.labels < fold if self.kind == "rolling" else self.labels != fold
        return rows


@dataclass(frozen=True, eq=False)
class OutOfFold:
    predictions: Floats  # on the response's own scale; NaN where there is none
    find_coefficients: Callable[[], tuple[Coefficients, ...]] = tuple

    @cached_property
    def coefficients(self) -> tuple[Coefficients, ...]:
        """For each predicted fold; none for leave-one-out. Asking can cost a refit of each fold, as for poly()."""
        return self.find_coefficients()
