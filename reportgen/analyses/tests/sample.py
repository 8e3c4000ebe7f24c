"""A test's formula and rows, arranged as the numbers or the counts that its method compares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from reportgen.analyses.tests.subjects import Subjects, match
from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.data.plan import Needs, needs_of_formulas
from reportgen.errors import InputError, blame, did_you_mean
from reportgen.formula import Call, Formula, Name, Node, as_factor, deparse, evaluate, find_column, recode
from reportgen.spec.keys import Model, Spec
from reportgen.spec.keys.test import HypothesisTest
from reportgen.table import Column, Table
from reportgen.tails import critical

Shape = Literal["one", "paired", "two_groups", "groups", "repeated", "factorial", "numbers", "shares", "table"]

MOST_LEVELS = 100
_MOST_FACTORS = 3
ON_COUNTS = ("chi_squared", "fisher", "mcnemar", "proportion", "binomial")
_ON_GROUPS = ("t", "wilcoxon", "anova", "kruskal", "levene", "variance", "repeated_anova", "friedman")
_CORRELATIONS = ("pearson", "spearman", "kendall")


@dataclass(frozen=True, eq=False)
class Sample:
    shape: Shape
    keys: HypothesisTest
    confidence: float
    nodes: tuple[Node, ...]  # the left side and the right, or the two halves of a Pair
    values: tuple[Floats, ...] = ()  # one array for each group, or for each node
    groups: tuple[str, ...] = ()  # the levels on the right
    levels: tuple[str, ...] = ()  # the levels on the left
    matched_by: tuple[Node, ...] = ()  # where rows were matched up: the values, the subjects and the measurements
    subjects: Subjects | None = None
    unpaired: int = 0  # and the rows of subjects that lack a measurement
    counts: Floats = field(default_factory=lambda: np.empty((0, 0)))  # (levels, groups), or (levels, 1)

    @property
    def alternative(self) -> Literal["two-sided", "less", "greater"]:
        """In scipy's spelling."""
        return "two-sided" if self.keys.alternative == "two_sided" else self.keys.alternative

    @property
    def tail(self) -> float:
        """The probability beyond an end of an interval."""
        return (1 - self.confidence) / (2 if self.alternative == "two-sided" else 1)

    def critical(self, df: float) -> float:
        """How many standard errors an interval reaches out, on each side that has a limit."""
        return critical(1 - 2 * self.tail, df)

    def sided(self, low: float, high: float, least: float = -np.inf, most: float = np.inf) -> tuple[float, float]:
        """A one-sided interval is open at one end."""
        return least if self.alternative == "less" else low, most if self.alternative == "greater" else high

    @property
    def single(self) -> Floats:
        """The one sample, or the differences within pairs."""
        return self.values[0] - self.values[1] if self.shape == "paired" else self.values[0]

    @property
    def success(self) -> int:
        default = int(self.keys.method == "mcnemar")  # R takes the first, but reports no share for McNemar's test
        return default if self.keys.success is None else self._place(self.keys.success, "success")

    @property
    def expected(self) -> Floats:
        """The counts under independence, or under the given shares."""
        total = self.counts.sum()
        if self.shape == "table":
            return np.asarray(np.outer(self.counts.sum(axis=1), self.counts.sum(axis=0)) / total)
        shares = np.full(len(self.levels), np.nan)
        for level, share in (self.keys.shares or {}).items():
            shares[self._place(level, "shares")] = share
        unlisted = np.isnan(shares)
        shares[unlisted] = (1 - np.nansum(shares)) / max(unlisted.sum(), 1)
        if shares.min() < 1e-12 or abs(shares.sum() - 1) > 1e-6:
            problem = f"must give each level a share above 0, and add up to 1. The levels: {', '.join(self.levels)}."
            raise InputError(f"{problem} A fraction such as 1/3 is exact.", ("test", "shares"))
        return np.asarray(total * shares[:, None] / shares.sum())

    def _place(self, level: str, key: str) -> int:
        if level not in self.levels:
            hint = did_you_mean(level, self.levels) or f" The levels are: {', '.join(self.levels)}."
            raise InputError(f'"{level}" is not a level of {deparse(self.nodes[0])}.{hint}', ("test", key))
        return self.levels.index(level)


def needs(spec: Spec, columns: Sequence[str], index: Sequence[str]) -> Needs:
    assert spec.test
    with blame("test", "weights"):
        weights = spec.test.weights and find_column(spec.test.weights, columns)
    with blame("test"):
        formula = Formula.parse(spec.test.formula, columns, index)
        factors, repeated = len(formula.variables), spec.test.subject or (spec.data.stack and not spec.test.independent)
        if factors > (_MOST_FACTORS if repeated else 1) or formula.offsets or formula.specials:
            problem = f'takes one column on the right of the ~, or 1, or with "subject" up to {_MOST_FACTORS}.'
            raise InputError(f'{problem} For more, use "models".')
        if factors > 1 and len(formula.terms) < 2**factors - 1:
            raise InputError("tests every interaction of repeated measures. Join the factors with *, as in y ~ a * b.")
        if _is_pair(formula.response) and (formula.variables or len(_nodes(formula)) != 2):
            raise InputError("takes two columns in Pair() and 1 on the right, as in Pair(after, before) ~ 1.")
    options = Model.model_construct(formula=spec.test.formula)
    found = needs_of_formulas([Candidate("test", ("test",), formula, options, {}, weights, None, formula.columns[0])])
    subjects = spec.data.stack.subjects if spec.data.stack and not spec.test.independent else None
    with blame("test", "subject"):
        subjects = find_column(spec.test.subject, columns) if spec.test.subject else subjects
    return replace(found, columns=tuple(dict.fromkeys(filter(None, (*found.columns, weights, subjects)))))


def _is_pair(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "Pair"


def _nodes(formula: Formula) -> tuple[Node, ...]:
    if isinstance(formula.response, Call) and _is_pair(formula.response):
        return formula.response.children
    return (formula.response, *formula.variables)


def arrange(keys: HypothesisTest, confidence: float, dataset: Dataset) -> Sample:
    candidate, table, stacked = dataset.candidates[0], dataset.table, dataset.summary.stacked
    nodes, paired = _nodes(candidate.formula), _is_pair(candidate.formula.response)
    if keys.subject:
        if paired or len(nodes) < 2:
            raise InputError("goes with a formula such as score ~ time.", ("test", "subject"))
        return _repeated(keys, confidence, nodes, table, find_column(keys.subject, table.columns))
    if stacked and not keys.independent and len(table[stacked.subjects].levels) < len(table):
        if paired or not (nodes[2:] or nodes[1:] == (Name(stacked.names),)):
            raise InputError(
                f"the stacked rows repeat each subject. Test {stacked.values} ~ {stacked.names}, or add "
                f'(1 | {stacked.subjects}) to a formula under "models". If they are unrelated, set "independent: true".'
            )
        return _repeated(keys, confidence, nodes, table, stacked.subjects)
    if nodes[2:]:
        raise InputError('has one row for each subject, so nothing is repeated. Put the formula under "models".')
    columns = [evaluate(node, table) for node in nodes]
    if keys.method in ON_COUNTS or (keys.method is None and (columns[0].categorical or keys.weights)):
        weights = _counts_in(table[candidate.weights]) if candidate.weights else None
        return _tabulated(keys, confidence, nodes, columns, weights, keys.method == "mcnemar" or paired)
    y = _numbers(nodes[0], columns[0])
    if len(nodes) == 1:
        return Sample("one", keys, confidence, nodes, (y,))
    right = columns[1]
    grouped = keys.method in _ON_GROUPS or right.categorical or len(np.unique(right.values)) <= 2
    if paired or keys.method in _CORRELATIONS or not grouped:
        return Sample("paired" if paired else "numbers", keys, confidence, nodes, (y, _numbers(nodes[1], right)))
    factor = _factor(nodes[1], right)
    _refuse_one_level(nodes[1], factor.levels)
    values = tuple(y[factor.values == code] for code in range(len(factor.levels)))
    for level, group in zip(factor.levels, values, strict=True):
        if len(group) < 2:
            problem = f'the group "{level}" of {deparse(nodes[1])} has only one row. Leave it out with data.filter'
            raise InputError(f"{problem}. To compare two columns of numbers, write Pair(a, b) ~ 1.")
    return Sample("two_groups" if len(values) == 2 else "groups", keys, confidence, nodes, values, factor.levels)


def _repeated(keys: HypothesisTest, level: float, nodes: tuple[Node, ...], table: Table, subject: str) -> Sample:
    """The rows of one subject are not independent, so they are matched up. Two measurements make pairs."""
    factors = {deparse(node): _factor(node, evaluate(node, table)) for node in nodes[1:]}
    for node, factor in zip(nodes[1:], factors.values(), strict=True):
        _refuse_one_level(node, factor.levels)
    found = match(_numbers(nodes[0], evaluate(nodes[0], table)), as_factor(table[subject]), factors)
    sample = Sample(
        "repeated", keys, level, nodes, tuple(found.wide), found.levels[0], subjects=found,
        matched_by=(nodes[0], Name(subject), *nodes[1:]), unpaired=len(table) - found.wide.size,
    )  # fmt: skip
    if len(factors) > 1:
        values, cells = tuple(map(found.values, found.cells)), tuple(map(", ".join, found.cells))
        return replace(sample, shape="factorial", values=values, groups=cells)
    if len(found.wide) == 2:
        return replace(sample, shape="paired", nodes=tuple(map(Name, sample.groups)), groups=())
    return sample


def _numbers(node: Node, column: Column) -> Floats:
    if column.coded or column.kind == "date":
        held = "categories" if column.coded else "dates"
        raise InputError(f"this test needs numbers, but {deparse(node)} holds {held}. Check the formula and method.")
    return column.values


def _factor(node: Node, column: Column) -> Column:
    if (count := len(np.unique(column.values))) > MOST_LEVELS:
        problem = f"this test takes {deparse(node)} as groups, but it has {count:,} values"
        raise InputError(f"{problem} and the limit is {MOST_LEVELS}. Group them with cut(), or change the method.")
    return as_factor(column)


def _refuse_one_level(node: Node, levels: Sequence[str]) -> None:
    if len(levels) < 2:
        problem = f'{deparse(node)} is "{levels[0]}" in every row that is used, so there is nothing to compare.'
        raise InputError(f"{problem} Check the filter and the missing values.")


def _counts_in(column: Column) -> Floats:
    if column.kind != "number" or (column.values < 0).any() or not (column.values % 1 == 0).all():
        raise InputError("must be a column of counts: whole numbers, and none negative.", ("test", "weights"))
    if not column.values.any():
        raise InputError("is 0 in every row, so the table is empty. Check the filter.", ("test", "weights"))
    return column.values


def _tabulated(
    keys: HypothesisTest, confidence: float, nodes: tuple[Node, ...], columns: list[Column], weights: Floats | None,
    matched: bool,
) -> Sample:  # fmt: skip
    if weights is not None and len(nodes) == 2:  # an empty row or column is no part of a table
        columns, weights = [column.take(weights > 0) for column in columns], weights[weights > 0]
    factors = [_factor(node, column) for node, column in zip(nodes, columns, strict=True)]
    levels = factors[0].levels
    if len(nodes) == 1:
        # A level that has a share and no row was still possible, and counts as 0.
        if abs(sum((keys.shares or {}).values()) - 1) < 1e-6 and set(levels) < set(keys.shares or ()):
            levels = tuple(dict.fromkeys((*levels, *(keys.shares or ()))))
        _refuse_one_level(nodes[0], levels)
        counts = np.bincount(factors[0].values, weights, len(levels)).astype(float)
        return Sample("shares", keys, confidence, nodes, levels=levels, counts=counts[:, None])
    groups = factors[1].levels
    if matched:
        if keys.method != "mcnemar" or not set(levels) & set(groups):
            raise InputError('paired categories need "method: mcnemar", and the same levels in both columns.')
        levels = groups = max(levels, groups, tuple(dict.fromkeys((*levels, *groups))), key=len)
    _refuse_one_level(nodes[0], levels)
    _refuse_one_level(nodes[1], groups)
    cells = recode(factors[0], levels) * len(groups) + recode(factors[1], groups)
    counts = np.bincount(cells, weights, len(levels) * len(groups)).astype(float)
    return Sample("table", keys, confidence, nodes, (), groups, levels, counts=counts.reshape(len(levels), -1))
