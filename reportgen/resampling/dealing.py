"""The folds of cross-validation, as one number per training row."""

from __future__ import annotations

import numpy as np

from reportgen.errors import InputError
from reportgen.formula import as_factor
from reportgen.resampling.folds import Folds
from reportgen.resampling.shuffle import Shuffler
from reportgen.resampling.units import Units
from reportgen.table import Column

DEFAULT_FOLDS = 10


def random_folds(wanted: int | None, units: Units, shuffler: Shuffler) -> Folds:
    count = _fold_count(wanted, units.count, f"training {units.noun}", "loo" if units.count > 1 else None)
    labels = np.resize(np.arange(count, dtype=np.int32), units.count)
    strata = units.strata
    if strata is None:
        return Folds(units.spread(shuffler.shuffled(labels)), "k_fold")
    order = shuffler.order(units.count)
    dealt = np.empty_like(labels)
    dealt[order[np.argsort(strata[order], kind="stable")]] = labels
    return Folds(units.spread(dealt), "k_fold")


def one_out(units: Units) -> Folds:
    """Each row, or each group, is a fold."""
    _fold_count(None, units.count, f"training {units.noun}")
    return Folds(np.arange(units.rows), "loo") if units.groups is None else Folds(units.groups, "k_fold")


def rolling_folds(wanted: int | None, time: Column) -> Folds:
    """One more period than folds, each with as many distinct times. The first is only ever trained on."""
    times = np.unique(time.values)
    count = _fold_count(wanted, len(times) - 1, "distinct times after the first in the training rows")
    return Folds(np.searchsorted(times, time.values) * (count + 1) // len(times), "rolling")


def folds_from_column(name: str, column: Column) -> tuple[Folds, tuple[str, ...]]:
    factor = as_factor(column)
    if len(factor.levels) < 2:
        raise InputError(f'"{name}" has one value in the training rows, but cross-validation needs at least 2 folds.')
    return Folds(factor.values, "k_fold"), factor.levels


def _fold_count(wanted: int | None, available: int, noun: str, otherwise: str | None = None) -> int:
    if available < 2:
        raise InputError(f"cross-validation needs at least 2 {noun}, and there are {available}. Use more data.")
    if wanted is not None and wanted > available:
        raise InputError(
            f"{wanted:,} folds are more than the {available:,} {noun}. "
            f"Use at most {available:,} folds{f', or `folds: {otherwise}`' if otherwise else ''}.",
            ("evaluation", "cross_validation", "folds"),
        )
    return wanted or min(DEFAULT_FOLDS, available)
