"""The left side of a formula as numbers, and the refusal of a response or of weights that cannot be fitted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Call, Node, deparse, evaluate
from reportgen.models.glm.families import Family
from reportgen.models.glm.transforms import Transform, learn_transform
from reportgen.table import Column, Table, number_text

WHOLE = 1e-7


@dataclass(frozen=True)
class LeftSide:
    node: Node
    transform: Transform | None = None
    event: str | None = None  # of a binomial model
    other: str | None = None  # the level that is not the event, where the response has levels

    @classmethod
    def learn(cls, node: Node, table: Table, family: Family) -> LeftSide:
        if _is_pair(node):
            return cls(node, event=_check_pair(node, table, family))
        column = evaluate(node, table)
        if column.coded:
            other, event = _two_levels(deparse(node), column, family)
            return cls(node, event=event, other=other)
        if family.binary and column.kind == "logical":
            return cls(node, event="TRUE")
        if family.binary:
            return cls(node, event="1" if np.isin(column.values, (0, 1)).all() else None)
        return cls(node, learn_transform(node, table))

    @property
    def learns(self) -> bool:
        return bool(self.transform and self.transform.learns)

    @property
    def expression(self) -> str | None:
        """What is predicted, where the left side cannot be undone as far as a column."""
        return deparse(self.scale) if self.transform and not self.transform.invertible else None

    @property
    def scale(self) -> Node:
        """What predictions are predictions of."""
        return self.transform.inner if self.transform else self.node

    def weighted(self, candidate: Candidate, table: Table) -> tuple[Floats, Floats | None, Floats | None]:
        """The response on the model's scale, its weights, and any trials, which are part of the weights."""
        y, weights, trials = self._values(self.node, table), prior_weights(candidate, table), self.trials(table)
        if trials is not None:
            y, weights = np.where(trials > 0, y, 0.0), trials if weights is None else trials * weights
        if weights is not None and not weights.any():
            raise InputError("no row to fit has a weight above zero. Check the weights, the filter and the split.")
        return y, weights, trials

    def observed(self, table: Table) -> Floats:
        return self._values(self.scale, table)

    def trials(self, table: Table) -> Floats | None:
        """Successes plus failures, for `cbind(successes, failures)`."""
        if not _is_pair(self.node):
            return None
        successes, failures = _pair(self.node, table)
        return successes + failures

    def _values(self, node: Node, table: Table) -> Floats:
        if _is_pair(node):
            successes, failures = _pair(node, table)
            with np.errstate(invalid="ignore", divide="ignore"):
                return successes / (successes + failures)
        column = evaluate(node, table)
        if not column.coded:
            return column.values
        by_level = [{self.other: 0.0, self.event: 1.0}.get(level, np.nan) for level in column.levels]
        values: Floats = np.array([*by_level, np.nan])[column.values]
        return values

    def check(self, y: Floats, weights: Floats | None, table: Table, family: Family) -> None:
        name = deparse(self.node)
        if (bad := ~family.distribution.accepts(y)).any():
            raise InputError(
                f'the {family.name} family takes {family.distribution.takes}, but the response "{name}" is '
                f"{_example(y, bad, table)}. {_remedy(name, y, family)}"
            )
        if family.counts and not _is_pair(self.node) and (bad := _fractional(y, weights, family)).any():
            remedy = "Use quasipoisson, or for a rate model the count with offset(log(exposure))."
            if family.binary:
                remedy = (
                    "For proportions, give the number of trials as `weights`, write cbind(successes, failures), "
                    "or use quasibinomial."
                )
            raise InputError(
                f'the {family.name} family takes whole counts, but the response "{name}" is '
                f"{_example(y, bad, table)}. {remedy}"
            )
        used = y if weights is None else y[weights > 0]
        if used.min() == used.max() and used[0] in family.distribution.mean_range:
            value = number_text(used[0]) if self.other is None else {0: self.other, 1: self.event}[int(used[0])]
            raise InputError(
                f'the response "{name}" is {value} in every row fitted, so a {family.name} model has nothing to '
                "estimate. Check the filter and the split."
            )


def prior_weights(candidate: Candidate, table: Table) -> Floats | None:
    if candidate.weights is None:
        return None
    column = table[candidate.weights]
    if column.coded:
        raise InputError(f'the weights "{candidate.weights}" are not numbers. Name a numeric column.')
    if (bad := ~((column.values >= 0) & (column.values < np.inf))).any():
        raise InputError(
            f'weights must be zero or more, but "{candidate.weights}" is {_example(column.values, bad, table)}. '
            "Correct those rows or leave them out with `data.filter`."
        )
    return column.values


def _is_pair(node: Node) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function == "cbind"


def _pair(node: Call, table: Table) -> list[Floats]:
    return [evaluate(side, table).values for side in node.children]


def _check_pair(node: Call, table: Table, family: Family) -> str:
    sides = node.children
    if not family.binary or len(sides) != 2:
        raise InputError(
            f'the response "{deparse(node)}" must be one column, or cbind(successes, failures) with `family: binomial`.'
        )
    for side in sides:
        column = evaluate(side, table)
        if column.coded:
            raise InputError(f'cbind(successes, failures) takes counts, but "{deparse(side)}" is not numeric.')
        if (bad := ~(column.values >= 0) | (family.counts & _not_whole(column.values))).any():
            raise InputError(
                f'cbind(successes, failures) takes whole counts of zero or more, but "{deparse(side)}" is '
                f"{_example(column.values, bad, table)}. Correct those rows or leave them out with `data.filter`."
            )
    return deparse(sides[0])


def _two_levels(name: str, column: Column, family: Family) -> tuple[str, str]:
    counts = np.bincount(column.values[column.values >= 0], minlength=len(column.levels))
    levels = [level for level, count in zip(column.levels, counts, strict=True) if count or len(counts) == 2]
    if family.binary and len(levels) == 2:
        return levels[0], levels[1]
    shown = ", ".join(levels[:4]) + (", ..." if len(levels) > 4 else "")
    takes = "two levels" if family.binary else "numbers"
    remedy = "Check the filter and the split."
    if len(levels) == 2:
        remedy = "Set `family: binomial`."
    elif len(levels) > 2:
        remedy = (
            "Set `family: ordinal` if the levels have an order, and `family: multinomial` if not. "
            f'To model one level against the rest, write {name} == "{levels[-1]}" with `family: binomial`.'
        )
    plural = "" if len(levels) == 1 else "s"
    raise InputError(
        f'the {family.name} family takes {takes}, but the response "{name}" has {len(levels)} level{plural} '
        f"({shown}). {remedy}"
    )


def _not_whole(values: Floats) -> Bools:
    with np.errstate(invalid="ignore"):
        return np.abs(values - np.round(values)) > WHOLE * np.maximum(values, 1)


def _fractional(y: Floats, weights: Floats | None, family: Family) -> Bools:
    if not family.binary or weights is None:
        return _not_whole(y)
    # A proportion of a known number of trials may have been rounded when it was written down.
    return _not_whole(y) & (np.abs(y * weights - np.round(y * weights)) > 0.005 * weights)


def _remedy(name: str, y: Floats, family: Family) -> str:
    if not family.binary:
        return "Choose another family, or leave those rows out with `data.filter`."
    if np.isin(y, (y.min(), y.max())).all():
        return f"Write {name} == {number_text(y.max())} on the left side, or declare it with `type: factor`."
    return f"Write a condition such as {name} > 0 on the left side, or cbind(successes, failures)."


def _example(values: Floats, bad: Bools, table: Table) -> str:
    first, others = int(bad.argmax()), int(bad.sum()) - 1
    more = f" (and {others:,} more {'row is' if others == 1 else 'rows are'} at fault)" if others else ""
    return f"{number_text(values[first])} in row {table.rows[first]}{more}"
