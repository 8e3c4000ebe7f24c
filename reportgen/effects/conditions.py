"""The groups and values of a predictor's partners at which an interaction is stated."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.effects.groups import Group, find_groups
from reportgen.effects.reference_grid import ReferenceGrid, Where
from reportgen.effects.steps import stated_values

_CROSSED = 6  # combinations of several partners that are still stated in full


@dataclass(frozen=True, eq=False)
class Condition:
    where: Where
    rows: Bools  # the sampled rows in its groups


def find_conditions(
    reference: ReferenceGrid, name: str, partners: tuple[str, ...], own: list[Group]
) -> list[Condition]:
    """Every combination if there are few. Otherwise the first partner varies, and the rest stay at typical values."""
    count = 3 if len(partners) == 1 and len(own) <= 2 else 2
    choices = [_choices(reference, partner, name, own, count) for partner in partners]
    if prod(map(len, choices)) > _CROSSED:
        choices[1:] = [[_typical(reference, options)] for options in choices[1:]]
    everyone = np.ones(len(reference.inputs.sample), dtype=bool)
    return [
        Condition(
            tuple(setting for part in parts for setting in part.where),
            np.logical_and.reduce([everyone, *(part.rows for part in parts)]),
        )
        for parts in product(*choices)
    ]


def _choices(reference: ReferenceGrid, partner: str, name: str, own: list[Group], count: int) -> list[Condition]:
    inputs = reference.inputs
    values = inputs.sample[partner].values
    if inputs.grouped(partner) and (groups := find_groups(reference, partner)):
        return [Condition((group.setting,), group.holds(values)) for group in groups]
    shared = _overlap(values, [group.holds(inputs.sample[name].values) for group in own])
    stated = stated_values(values, shared, count, inputs.observed_only(partner))
    return [Condition((inputs.setting(partner, value),), np.ones(len(values), dtype=bool)) for value in stated]


def _overlap(values: Floats, groups: list[Bools]) -> Floats:
    """Groups are compared at values that they all reach, where there are such values."""
    seen = [values[rows] for rows in groups if rows.any()]
    if not seen:
        return values
    shared = values[(max(part.min() for part in seen) <= values) & (values <= min(part.max() for part in seen))]
    return shared if len(np.unique(shared)) > 2 else values


def _typical(reference: ReferenceGrid, options: list[Condition]) -> Condition:
    first = options[0]
    if not first.rows.all():
        return max(options, key=lambda option: int(option.rows.sum()))
    partner = first.where[0].column
    return Condition((reference.inputs.setting(partner, reference.typical[partner]),), first.rows)
