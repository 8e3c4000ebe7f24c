"""One predictor's effect. Its form is read from the design rows, so every spelling of a term gets the same words."""

from __future__ import annotations

from dataclasses import replace
from math import comb

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects import steps
from reportgen.effects.conditions import Condition
from reportgen.effects.curves import trace_course
from reportgen.effects.groups import Group, reference_group
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.effects.scale import straight
from reportgen.results.effects import Change, Effect

LISTED_GROUPS = 5
_NEARLY_ALL = 0.95
_LISTED_COURSES = 4
_SOLID_GROUP = 5  # rows that one of many groups needs to be named as the highest or the lowest
_MANY_GROUPS = 8
_STEEP = 3  # the log of a ratio
_DOMINANT = 2  # how many times wider than any other a gap must be, to divide the groups in two
_SETBACK = 0.1  # of a trend's whole move: the most that one step may go against it


def describe(
    reference: ReferenceGrid, effect: Effect, groups: list[Group], conditions: list[Condition], step: float | None
) -> Effect:
    """The effect with its form and its sizes filled in, or unchanged where it cannot be worded."""
    name = effect.column
    if len(groups) > LISTED_GROUPS:
        effect = replace(effect, form="many_groups", groups=len(groups))
    elif len(groups) > 1:
        first = reference_group(groups)
        pairs = [(first.setting, group.setting, c.where) for c in conditions for group in groups if group is not first]
        effect = replace(effect, form="groups", groups=len(groups), changes=reference.compare(pairs))
    elif groups:
        effect = replace(effect, form="groups", groups=1)
    elif not reference.inputs.grouped(name) and not reference.inputs.factors(name):
        effect = _slope(reference, effect, conditions, step) or _curve(reference, effect, conditions)
    if len(groups) > 2 and not effect.partners:
        effect = _profile(reference, effect, groups)
    # A prediction past the range of a transformed response has no size to quote.
    changes = [*effect.changes, *(stretch.change for course in effect.courses for stretch in course.stretches)]
    if reference.scale == "prediction" and any(np.isinf([change.before, change.after]).any() for change in changes):
        return replace(effect, form="unworded", changes=(), courses=(), trend=None)
    return effect


def _profile(reference: ReferenceGrid, effect: Effect, groups: list[Group]) -> Effect:
    """The groups' predictions, and the trend of graded ones."""
    rows = reference.along(effect.column, np.array([reference.inputs.stored(group.setting) for group in groups]))
    pairs = list(zip(groups, reference.predict(rows)[0].tolist(), strict=True))
    solid = [pair for pair in pairs if pair[0].rows >= _SOLID_GROUP]
    named = solid if _MANY_GROUPS < len(groups) <= 2 * len(solid) else pairs
    effect = replace(effect, means=tuple((group.setting, mean) for group, mean in named if np.isfinite(mean)))
    if len(effect.means) > 1:
        (lowest, _), *_, (highest, _) = sorted(effect.means, key=lambda pair: pair[1])
        effect = replace(effect, widest=reference.compare([(lowest, highest, ())])[0])
    if len(groups) <= _MANY_GROUPS and len(effect.means) == len(groups) and not reference.exact:
        effect = _ranked(reference, effect, rows)
    rises = np.diff(reference.estimate(rows)[0])
    if reference.inputs.graded(effect.column) and rises.sum() and all(rises / rises.sum() > -_SETBACK):
        return replace(effect, trend=reference.compare([(groups[0].setting, groups[-1].setting, ())])[0])
    return effect


def _ranked(reference: ReferenceGrid, effect: Effect, rows: Floats) -> Effect:
    """With the groups above a gap that dwarfs the others, if all pairs across it differ by Bonferroni's test."""
    means = np.array([mean for _, mean in effect.means])
    order, count = np.argsort(-means, kind="stable"), len(means)
    gaps, errors = reference.estimate((rows[order, None] - rows[order]).reshape(count**2, -1))
    critical = reference.fit.critical(1 - (1 - reference.confidence) / comb(count, 2))
    apart = (np.abs(gaps) > critical * errors).reshape(count, count)
    between = np.abs(gaps.reshape(count, count).diagonal(1))
    cut = int(between.argmax()) + 1
    divides = apart[:cut, cut:].all() and between.max() >= _DOMINANT * np.sort(between)[-2]
    above = tuple(effect.means[place][0] for place in sorted(order[:cut]) if divides)
    return replace(effect, above=above, extremes_differ=bool(apart[0, -1]))


def _slope(reference: ReferenceGrid, effect: Effect, conditions: list[Condition], step: float | None) -> Effect | None:
    """The effect as one step, if every design column is a straight line in the predictor or in its log."""
    inputs, name = reference.inputs, effect.column
    values = inputs.sample[name].values
    x = own_grid(reference, name, conditions[0], whole=True)
    if len(x) < 2:
        return None
    x = steps.spaced(x, 12)
    tried = conditions if len(conditions) <= 6 else conditions[:3] + conditions[-3:]
    rows = np.hstack([reference.along(name, x, condition.where) for condition in tried])
    date, asked = inputs.table[name].kind == "date", bool(step)
    if straight(x, rows):
        if not step:
            step = steps.additive_step(values, date)
            step = step if date else _smallest_telling(reference, name, tried, x, step)
        start = float(np.floor(np.median(values) - step / 2)) if date else steps.step_start(values, step)
        effect, end = replace(effect, form="slope", step=step), start + step
    elif x[0] > 0 and not date and straight(np.log(x), rows):
        factor = steps.multiplier(values)
        start = steps.multiplier_start(values, factor)
        effect, end = replace(effect, form="log_slope", step=factor), start * factor
    else:
        return None
    pairs = [(inputs.setting(name, start), inputs.setting(name, end), c.where) for c in conditions]
    # Where a step is worth more in some places than in others, one small step says little.
    if (reference.scale == "odds" or (reference.scale == "prediction" and not asked)) and not effect.partners:
        effect = replace(effect, widest=_across(reference, name, values))
    return replace(effect, changes=reference.compare(pairs))


def _across(reference: ReferenceGrid, name: str, values: Floats) -> Change | None:
    """Between the quartiles, or across the middle 80% of the data where a lone odds ratio gives the interval."""
    if reference.one_predictor and reference.scale == "odds":
        ends = np.quantile(values, [0.1, 0.9], method="inverted_cdf", weights=reference.inputs.counts)
    else:
        seen_only = reference.inputs.observed_only(name) or len(np.unique(values)) <= steps.FEW_VALUES
        ends = steps.stated_values(values, values, 2, seen_only)
    start, end = (reference.inputs.setting(name, value) for value in ends[[0, -1]])
    change = reference.compare([(start, end, ())])[0]
    # The delta method fails for a change that takes a probability nearly from 0 to 1.
    chances = reference.scale == "prediction" and reference.binary
    return None if chances and max(abs(change.size.low), abs(change.size.high)) > _NEARLY_ALL else change


def _smallest_telling(reference: ReferenceGrid, name: str, tried: list[Condition], x: Floats, step: float) -> float:
    """A slope of 5.46 is best told per unit, as the table has it, and one of 0.546 for a step that suits the data."""
    rises = [reference.estimate(np.diff(reference.along(name, x[[0, -1]], one.where), axis=0))[0][0] for one in tried]
    slope = np.fmax.reduce(np.abs(rises)) / (x[-1] - x[0]) * reference.worth
    if reference.scale == "difference":
        return 1.0 if step > 1 and abs(slope) >= 1 else step
    # A step that multiplies the odds a hundredfold spans more than a reader would compare.
    whole = step == 1 and not (x % 1).any()
    return step / 10 if reference.scale != "prediction" and abs(slope) * step > _STEEP and not whole else step


def _curve(reference: ReferenceGrid, effect: Effect, conditions: list[Condition]) -> Effect:
    if len(conditions) > _LISTED_COURSES:
        return effect
    name, values = effect.column, reference.inputs.sample[effect.column].values
    if len(conditions) == 3 and all(condition.rows.all() for condition in conditions):
        conditions = conditions[::2]  # the two quartiles say enough
    courses = [trace_course(reference, name, own_grid(reference, name, c), c.where, values[c.rows]) for c in conditions]
    sizes = [stretch.change.size.value for course in courses if course for stretch in course.stretches]
    if None in courses or np.isnan(sizes).any():
        return effect
    return replace(effect, form="curve", courses=tuple(filter(None, courses)))


def own_grid(reference: ReferenceGrid, name: str, condition: Condition, whole: bool = False) -> Floats:
    """Values across the predictor's range among the rows of a condition's groups."""
    inputs = reference.inputs
    values = inputs.sample[name].values
    extent = inputs.values(name)
    if not whole and not condition.rows.all() and len(np.unique(values[condition.rows])) > 1:
        values = extent = values[condition.rows]
    return steps.grid(values, float(extent.min()), float(extent.max()), inputs.observed_only(name))
