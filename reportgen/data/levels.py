"""Applying `variables`: declared types, the order of levels, and the reference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.data.column_types import ColumnType, Style, is_factor
from reportgen.data.kinds import missing_numbers, type_column
from reportgen.data.raw import CellError, tidy
from reportgen.errors import InputError, Key, blame, did_you_mean
from reportgen.formula import as_factor, recode
from reportgen.formula.functions.maths import TRUTH
from reportgen.spec.keys import VariableSpec
from reportgen.table import LOGICAL_LEVELS, Column, Table, number_text

_LISTED = 8


def folded(level: str) -> str:
    return " ".join(level.casefold().split())


def listed(levels: Sequence[str]) -> str:
    return ", ".join(f'"{level[:40]}"' for level in levels[:_LISTED]) + (", and more" if len(levels) > _LISTED else "")


def without_unused_levels(table: Table) -> Table:
    coded = {name: column for name, column in table.columns.items() if column.coded}
    return table.assign({name: replace(as_factor(column), kind=column.kind) for name, column in coded.items()})


def retyped(column: Column, name: str, variable: VariableSpec) -> Column:
    """A derived column as the number or date that the spec declares. A column of the file is that already."""
    expected = ColumnType.declared(variable)
    if expected.kind not in ("number", "duration", "date") or (expected.kind == "duration" and not column.coded):
        return column
    try:
        typed = type_column(column, name, expected, Style()).column
    except CellError as error:
        raise InputError(str(error)) from None
    return Column(typed.kind, typed.values, label=typed.label)


def declared(column: Column, variable: VariableSpec, key: Key, kept: Bools) -> Column:
    """The column as the factor that the spec declares, judged on the rows that are kept."""
    if not is_factor(variable):
        return column
    factor = as_factor(column)
    if variable.levels is not None:
        with blame(*key, "levels"):
            factor = _with_levels(factor, [_spelling(level, column) for level in variable.levels], kept)
    if variable.reference is not None:
        with blame(*key, "reference"):
            first = _reference(_spelling(variable.reference, column), as_factor(factor.take(kept)).levels)
        levels = (first, *(level for level in factor.levels if level != first))
        factor = replace(factor, values=recode(factor, levels), levels=levels)
    return factor


def _spelling(level: str, column: Column) -> str:
    """A level from the spec as the column spells it: 1.0 is the level 1, and true is TRUE."""
    level = tidy(level)
    if column.kind == "number":
        return next(map(number_text, missing_numbers(frozenset([level]))), level)
    if column.kind == "logical" and level.upper() in TRUTH:
        return LOGICAL_LEVELS[int(TRUTH[level.upper()])]
    return level


def places(levels: Iterable[str], target: Sequence[str]) -> Ints:
    """Each level's place in `target`: its own, else that of the only level that differs by case or spacing alone.

    It is -1 where there is none. One more -1 ends the list, which is where a missing value's code points.
    """
    exact = {level: place for place, level in enumerate(target)}
    loose: dict[str, int] = {}
    for place, level in enumerate(target):
        loose[folded(level)] = -1 if folded(level) in loose else place
    return np.array([*(exact.get(level, loose.get(folded(level), -1)) for level in levels), -1], np.int32)


def _with_levels(factor: Column, levels: Sequence[str], kept: Bools) -> Column:
    """As in R, a value that is not listed becomes missing; but not where the list looks misspelt."""
    levels = list(dict.fromkeys(levels))
    moved = places(factor.levels, levels)
    unlisted = [factor.levels[code] for code in np.unique(factor.values[kept]) if code >= 0 and moved[code] < 0]
    absent = [level for place, level in enumerate(levels) if place not in moved]
    if unlisted and absent:
        hint = did_you_mean(absent[0], unlisted) or " To rename levels, use `level_labels`."
        raise InputError(f'lists "{absent[0]}", which no row has, and leaves out {listed(unlisted)}.{hint}')
    return replace(factor, values=moved[factor.values], levels=tuple(levels))


def _reference(level: str, levels: Sequence[str]) -> str:
    place = places([level], levels)[0]
    if place < 0:
        hint = did_you_mean(level, levels) or f" The levels are {listed(levels)}."
        raise InputError(f'is "{level}", which is not a level of the rows in use.{hint}')
    return str(levels[place])


def lookalikes(levels: Iterable[str]) -> list[list[str]]:
    """The levels, grouped where they differ only by case or spacing."""
    groups = defaultdict(list)
    for level in levels:
        groups[folded(level)].append(level)
    return list(groups.values())


def labels_of(column: Column, variable: VariableSpec) -> dict[str, str]:
    """The spec's `level_labels`, keyed by each level as the column spells it."""
    if not column.categorical:
        return {_spelling(level, column): label for level, label in variable.level_labels.items()}
    in_use = column.levels or LOGICAL_LEVELS
    found = zip(places(map(tidy, variable.level_labels), in_use), variable.level_labels.values(), strict=False)
    return {in_use[place]: label for place, label in found if place >= 0}
