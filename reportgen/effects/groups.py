"""The groups into which a model sorts a predictor's values: levels, the bins of `cut()`, or the two values of a 0/1."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.formula.natural_order import shown_order
from reportgen.formula.variables import Categorical
from reportgen.results.effects import Setting
from reportgen.table import Table

_NO_NAME = re.compile(r"TRUE|FALSE|[(\[].*,.*[)\]]|[-+.\de]+")


@dataclass(frozen=True, eq=False)
class Group:
    setting: Setting
    values: Floats  # those seen in it, in order, as the column holds them
    rows: int
    reference: bool = False

    def holds(self, values: Floats) -> Bools:
        span = self.setting.span
        return (span[0] <= values) & (values <= span[1]) if span else np.isin(values, self.values)


def find_groups(reference: ReferenceGrid, name: str) -> list[Group]:
    """The groups in their natural order; none where they interleave, as odd and even numbers do."""
    inputs = reference.inputs
    values, counts = _counted(reference, name)
    keys = _levels_of(reference, name, values)
    members: dict[tuple[str, ...], list[int]] = {}
    for position, key in enumerate(keys):
        members.setdefault(key, []).append(position)
    numeric = not inputs.table[name].categorical
    if numeric and any(found[-1] - found[0] >= len(found) for found in members.values()):
        return []
    baseline = tuple(factor.levels[0] for factor in _own_factors(reference, name))
    groups = []
    for key, found in members.items():
        setting = inputs.setting(name, values[found[len(found) // 2]])
        if len(found) > 1 and numeric:
            setting = replace(setting, span=(float(values[found[0]]), float(values[found[-1]])))
        elif len(found) > 1:
            setting = replace(setting, names=tuple(str(inputs.setting(name, values[i]).value) for i in found))
        if numeric and baseline and len(key) == 1 and not _NO_NAME.fullmatch(key[0]):
            setting = replace(setting, names=key)
        groups.append(Group(setting, values[found], int(counts[found].sum()), key == baseline))
    return groups


def reference_group(groups: list[Group]) -> Group:
    return next((group for group in groups if group.reference), groups[0])


def _counted(reference: ReferenceGrid, name: str) -> tuple[Floats, Floats]:
    """Every level is counted in all the rows, because a sample may miss a rare one."""
    inputs = reference.inputs
    if (column := inputs.table[name]).coded:
        counts = np.bincount(inputs.values(name), minlength=len(column.levels))
        places = {level: code for code, level in enumerate(column.levels)}
        codes = np.array([places[level] for level in shown_order(column.levels) if counts[places[level]]])
        return codes.astype(float), counts[codes].astype(float)
    values, counts = np.unique(inputs.sample[name].values, return_counts=True)
    everything = inputs.values(name)
    if len(everything) > len(inputs.sample):
        levels = max((len(factor.levels) for factor in inputs.factors(name)), default=2)
        missed = everything[~np.isin(everything, values)] if len(values) <= levels else everything[:0]
        rare = np.setdiff1d(np.append(missed, [everything.min(), everything.max()]), values)
        values, first = np.unique(np.append(values, rare), return_index=True)
        counts = np.append(counts, np.ones(len(rare), dtype=int))[first]
    return values, counts.astype(float)


def _own_factors(reference: ReferenceGrid, name: str) -> list[Categorical]:
    """The factors made from this column; none if the model also sees it in any other way."""
    return reference.inputs.factors(name) if reference.inputs.only_in_factors(name) else []


def _levels_of(reference: ReferenceGrid, name: str, values: Floats) -> list[tuple[str, ...]]:
    """What the model makes of each value."""
    factors = _own_factors(reference, name)
    if not factors:
        return [(repr(value),) for value in values]
    column = reference.inputs.table[name]
    table = Table({name: replace(column, values=values.astype(column.values.dtype))}, np.arange(len(values)))
    return list(
        zip(*([factor.levels[code] for code in factor.codes(table).tolist()] for factor in factors), strict=True)
    )
