"""The training, validation and test sets, as one small number per row."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula import as_factor
from reportgen.resampling.shuffle import Shuffler
from reportgen.resampling.units import Units
from reportgen.table import Column

SETS = ("train", "validation", "test")


def random_sets(shares: dict[str, float], units: Units, shuffler: Shuffler) -> Ints:
    strata = units.strata
    order = shuffler.order(units.count)
    if strata is not None:
        order = order[np.argsort(_places(strata[order]), kind="stable")]
    sets = np.empty(units.count, dtype=np.int8)
    sets[order] = np.repeat(np.arange(3, dtype=np.int8), np.diff(_cuts(shares, units.count, units.noun), prepend=0))
    return units.spread(sets)


def sets_in_time(shares: dict[str, float], time: Column) -> Ints:
    """The earliest rows train. Rows with the same time stay together, in the earlier set."""
    last_rows = _cuts(shares, len(time), "rows")[:2] - 1
    last_train, last_validation = np.partition(time.values, last_rows)[last_rows]
    sets: Ints = (time.values > last_train).astype(np.int8) + (time.values > last_validation)
    for name in shares:
        if not (sets == SETS.index(name)).any():
            raise InputError(
                f"the {name} set would be empty, because rows with the same time stay together. Give it a larger share."
            )
    return sets


def sets_from_column(name: str, column: Column) -> Ints:
    factor = as_factor(column)
    words = [level.casefold() for level in factor.levels]
    if stray := [level for level, word in zip(factor.levels, words, strict=True) if word not in SETS]:
        raise InputError(
            f'"{name}" holds "{stray[0]}", but a split column may hold only train, validation and test. '
            'Make one under data.derive, such as: ifelse(year < 2020, "train", "test")'
        )
    if "train" not in words:
        raise InputError(f'no row has "train" in "{name}", so there is nothing to fit. Mark the training rows so.')
    return np.array([SETS.index(word) for word in words], dtype=np.int8).take(factor.values)


def _cuts(shares: dict[str, float], count: int, noun: str) -> Ints:
    # The small addition keeps 0.7 + 0.1 of 10 rows from falling just short of 8.
    cuts: Ints = np.floor(count * np.cumsum([shares.get(name, 0.0) for name in SETS]) + 1e-9).astype(np.intp)
    cuts[SETS.index(list(shares)[-1]) :] = count
    for name, size in zip(SETS, np.diff(cuts, prepend=0), strict=True):
        if size == 0 and (name in shares or name == "train"):
            raise InputError(
                f"a share of {shares.get(name, 0):g} of {count:,} {noun} leaves the {name} set empty. "
                "Give it a larger share, or use cross_validation in place of a split."
            )
    return cuts


def _places(strata: Ints) -> Floats:
    """How far through its stratum each unit lies, so that any cut takes the same share of every stratum."""
    sizes = np.bincount(strata)
    within = np.empty(len(strata))
    within[np.argsort(strata, kind="stable")] = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    places: Floats = (within + 0.5) / sizes[strata]
    return places
