"""Turns the `evaluation` keys into sets and folds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Ints
from reportgen.errors import InputError, blame
from reportgen.formula import find_column
from reportgen.resampling.dealing import DEFAULT_FOLDS, folds_from_column, one_out, random_folds, rolling_folds
from reportgen.resampling.folds import Folds
from reportgen.resampling.sets import SETS, random_sets, sets_from_column, sets_in_time
from reportgen.resampling.shuffle import R_SAMPLER_ROWS, Shuffler
from reportgen.resampling.units import Units, numbered, strata_of
from reportgen.results.evaluation import FoldsKind, Sampler, SplitKind
from reportgen.spec.keys import CrossValidation, Evaluation
from reportgen.table import Column, Table


@dataclass(frozen=True, eq=False)
class Partition:
    sampler: Sampler
    split: SplitKind | None
    sets: Ints | None  # per row: 0 train, 1 validation, 2 test
    tables: dict[str, Table]  # the sets that have rows
    folds_kind: FoldsKind | None
    folds: tuple[Folds, ...]  # over the training rows, one for each repeat
    fold_names: tuple[str, ...]

    @property
    def train(self) -> Table:
        return self.tables["train"]


def partition(settings: Evaluation, table: Table, candidates: int) -> Partition:
    _refuse_conflicts(settings)
    units = Units(
        len(table),
        numbered(column(table, settings.group).values) if settings.group else None,
        strata_of(column(table, settings.stratify)) if settings.stratify else None,
    )
    shuffler = _shuffler(settings, units)
    with blame("evaluation", "split"):
        split, sets = _sets(settings, table, units, shuffler)
    tables = {"train": table}
    if sets is not None:
        rows = {name: np.flatnonzero(sets == number) for number, name in enumerate(SETS)}
        tables = {name: table.take(members) for name, members in rows.items() if len(members)}
        units = units.take(rows["train"])
    wanted = settings.cross_validation
    if wanted is None and candidates > 1 and "validation" not in tables:
        wanted = CrossValidation()
    if wanted is None:
        return Partition(shuffler.sampler, split, sets, tables, None, (), ())
    with blame("evaluation", "cross_validation"):
        kind, folds, names = _folds(wanted, settings.time, tables["train"], units, shuffler)
    return Partition(shuffler.sampler, split, sets, tables, kind, folds, names)


def inner_folds(settings: Evaluation, table: Table, most: int = DEFAULT_FOLDS) -> Folds:
    """Folds of a fit's own rows, for tuning it or testing its stability. They respect `group` and `time`."""
    if settings.time:
        return rolling_folds(None, _time(table, settings.time))
    copies = None if np.diff(table.rows).all() else numbered(table.rows)  # a resample's copies of a row share a fold
    units = Units(len(table), numbered(column(table, settings.group).values) if settings.group else copies, None)
    return random_folds(min(most, units.count), units, _shuffler(settings, units))


def _shuffler(settings: Evaluation, units: Units) -> Shuffler:
    return Shuffler(settings.seed, settings.sampler if units.count <= R_SAMPLER_ROWS else "fast")


def shares_of(settings: Evaluation) -> dict[str, float]:
    return {name: share for name in SETS if (share := getattr(settings.split, name, None))}


def column(table: Table, name: str) -> Column:
    return table[find_column(name, table.columns)]


def _sets(settings: Evaluation, table: Table, units: Units, shuffler: Shuffler) -> tuple[SplitKind | None, Ints | None]:
    if settings.split is None:
        return None, None
    if name := settings.split.column:
        sets = sets_from_column(name, column(table, name))
        _require_whole_groups(units, sets, name)
        return "column", sets
    if settings.time:
        return "time", sets_in_time(shares_of(settings), _time(table, settings.time))
    return "random", random_sets(shares_of(settings), units, shuffler)


def _folds(
    wanted: CrossValidation, time: str | None, train: Table, units: Units, shuffler: Shuffler
) -> tuple[FoldsKind, tuple[Folds, ...], tuple[str, ...]]:
    if wanted.column:
        folds, names = folds_from_column(wanted.column, column(train, wanted.column))
        _require_whole_groups(units, folds.labels, wanted.column)
        return "column", (folds,), names
    if wanted.folds == "loo":
        return "loo" if units.groups is None else "group_loo", (one_out(units),), ()
    count = wanted.folds if "folds" in wanted.model_fields_set else None
    if time:
        return "rolling", (rolling_folds(count, _time(train, time)),), ()
    return "random", tuple(random_folds(count, units, shuffler) for _ in range(wanted.repeats)), ()


def _time(table: Table, name: str) -> Column:
    time = column(table, name)
    if time.kind == "text":
        raise InputError(
            f'"{name}" is text, which has no order in time. '
            "Under `variables`, give it `type: date` and its `format`, or list its `levels` in order.",
            ("evaluation", "time"),
        )
    return time


def _require_whole_groups(units: Units, labels: Ints, name: str) -> None:
    if not units.keeps_groups(labels):
        raise InputError(f'"{name}" puts rows of one group on both sides. Correct the column, or remove `group`.')


def _refuse_conflicts(settings: Evaluation) -> None:
    folds = settings.cross_validation or CrossValidation()
    others = {"group": settings.group, "cross_validation.column": folds.column, "folds: loo": folds.folds == "loo"}
    if settings.time and (other := next((name for name, given in others.items() if given), None)):
        raise InputError(
            f"with `time`, the order of the rows decides every set and fold, so `{other}` cannot apply. Remove one.",
            ("evaluation", "time"),
        )
