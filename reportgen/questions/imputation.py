"""Chained equations with predictive mean matching: each gap takes the value of a row that is like its own.

scikit-learn runs the chain. Its matrix holds no values, but the number of the row that each value comes from, so
numbers, dates and levels are all treated alike, and every value that it fills in was observed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce
from warnings import catch_warnings

import numpy as np
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

from reportgen.arrays import Floats, Ints
from reportgen.formula import Formula, Name, names_in
from reportgen.formula.variables import Categorical, Variable, learn_variable
from reportgen.formula.vectors import recode
from reportgen.table import Column, Table

_ROUNDS = 5
_DONORS = 5
_RIDGE = 1e-5


class Imputer:
    """Learns from the training rows how the formula sees each column: as log(x), a spline or a factor."""

    def __init__(self, formula: Formula, train: Table, derived: Collection[str]) -> None:
        self.train, self.terms = train, [term.columns for term in formula.terms if term.columns[1:]]
        self.variables: dict[str, list[Variable]] = {}
        together: dict[object, list[str]] = {}
        for name in formula.term_columns:
            nodes = [node for node in formula.variables if tuple(names_in(node)) == (name,)] or [Name(name)]
            gaps = train[name].missing
            self.variables[name] = [learn_variable(node, train.select([name]).take(~gaps)) for node in nodes]
            # A column and those derived from it share a donor, so that they go on agreeing.
            together.setdefault(gaps.tobytes() if name in derived and gaps.any() else name, []).append(name)
        self.blocks = list(together.values())

    def complete(self, outcome: Floats, design: Floats, rng: np.random.Generator) -> Table:
        """The training rows, given their `outcome`, and the weights and such of their `design`: (rows, any)."""
        return self._chain(self.train, None, outcome, design, rng)

    def complete_held(self, rows: Table, completed: Table, rng: np.random.Generator) -> Table:
        """Other rows, from their predictors alone. Only the `completed` training rows are learnt from, or donate."""
        nothing = np.empty((len(completed) + len(rows), 0))
        return self._chain(rows, completed, nothing, nothing, rng)

    def _chain(
        self, rows: Table, donors: Table | None, outcome: Floats, design: Floats, rng: np.random.Generator
    ) -> Table:
        gaps = [np.any([rows[name].missing for name in block], axis=0) for block in self.blocks]
        if not (open_blocks := [block for block, own in zip(self.blocks, gaps, strict=True) if own.any()]):
            return rows
        tables, size = [rows] if donors is None else [donors, rows], len(outcome)
        start, coded = size - len(rows), {name: self._coded(name, tables) for name in self.variables}
        # Column 0 is the row itself. Column j of an open block has j * size added, which tells a step its block.
        cells = np.arange(size, dtype=float)[:, None] + size * np.arange(len(open_blocks) + 1)
        cells[start:, 1:][np.column_stack([own for own in gaps if own.any()])] = np.nan

        def draw(known: Ints, values: Ints, wanted: Ints) -> Ints:
            block, both = open_blocks[values[0] // size - 1], np.vstack([known, wanted])
            columns = {name: own[both[:, 0]] for name, own in coded.items() if name not in block}
            for other, sources in zip((one for one in open_blocks if one is not block), both.T[1:], strict=True):
                for name in other:
                    if sources.min() < 0:  # in the first round, it has yet to be filled
                        del columns[name]
                    else:
                        columns[name] = coded[name][sources % size]
            # Where the block's effect varies with a column, so does what the outcome says about the block.
            parts = columns | dict.fromkeys(block, outcome[both[:, 0]])
            products = [reduce(_product, map(parts.__getitem__, t)) for t in self.terms if parts.keys() >= set(t)]
            x = np.hstack([outcome[both[:, 0]], design[both[:, 0]], *columns.values(), *products])
            y = np.hstack([coded[name][values % size] for name in block])
            return values[match(x[: len(known)], y, x[len(known) :], rng)]

        rounds = _ROUNDS if open_blocks[1:] else 1
        options = {"initial_strategy": "constant", "fill_value": -1, "skip_complete": donors is None, "random_state": 0}
        chain = IterativeImputer(_Step(draw), tol=0, max_iter=rounds, **options)
        with catch_warnings(action="ignore", category=ConvergenceWarning):  # draws are not meant to settle
            cells = chain.fit_transform(cells) if donors is None else chain.fit(cells[:start]).transform(cells[start:])
        for block, sources in zip(open_blocks, cells.T[1:].astype(int) % size, strict=True):
            rows = rows.assign({name: _filled(rows[name], tables[0][name], sources) for name in block})
        return rows

    def _coded(self, name: str, tables: Sequence[Table]) -> Floats:
        def columns(one: Variable, rows: Table) -> Floats:
            if isinstance(one, Categorical):
                return np.asarray(one.codes(rows)[:, None] == np.arange(len(one.levels)), float)
            return one.columns(rows)

        coded: Floats = np.block([[columns(one, rows) for one in self.variables[name]] for rows in tables])
        return np.nan_to_num(coded)


class _Step(BaseEstimator):  # type: ignore[misc]
    """One equation of the chain. Its predictions are random draws."""

    def __init__(self, draw: Callable[[Ints, Ints, Ints], Ints]) -> None:
        self.draw = draw

    def fit(self, x: Floats, y: Floats) -> _Step:
        self.known_ = x.astype(int), y.astype(int)
        return self

    def predict(self, x: Floats) -> Floats:
        return self.draw(*self.known_, x.astype(int)).astype(float)


def match(x: Floats, y: Floats, wanted: Floats, rng: np.random.Generator) -> Ints:
    """For each row of `wanted` (gaps, p), a donor among the rows of `x` (known, p) and `y` (known, q).

    It is one of the five whose least-squares predictions of y are nearest, in a bootstrap sample of the donors, which
    carries the uncertainty of the regression into the draws (Heitjan and Little, 1991).
    """
    sample = rng.integers(len(x), size=len(x))
    x, wanted, y = _standard(x[sample], x), _standard(wanted, x), _standard(y[sample], y)
    centre = x.mean(axis=0)
    gram = (x - centre).T @ (x - centre) + _RIDGE * len(x) * np.eye(x.shape[1])
    slopes = np.linalg.solve(gram, (x - centre).T @ y)
    means = (x @ slopes).round(9)
    order = np.lexsort(means.T)
    # Donors that tie, as all do within a cell of factors, have equal chances however many they are.
    starts = np.flatnonzero(np.diff(means[order], axis=0, prepend=np.inf).any(axis=1))
    counts = np.diff(starts, append=len(x))
    tree, places = KDTree(means[order[starts]]), np.arange(min(_DONORS, len(starts))) + 1
    nearest = np.asarray(tree.query(wanted @ slopes, k=places)[1])
    ranks = rng.integers(min(_DONORS, len(x)), size=(len(wanted), 1))
    tie = nearest[np.arange(len(wanted)), (counts[nearest].cumsum(axis=1) > ranks).argmax(axis=1)]
    return np.asarray(sample[order[starts[tie] + rng.integers(counts[tie])]])


def _standard(values: Floats, like: Floats) -> Floats:
    return np.asarray((values - like.mean(axis=0)) / np.where(np.ptp(like, axis=0) > 0, like.std(axis=0), np.inf))


def _product(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), left.shape[1] * right.shape[1])


def _filled(column: Column, donor: Column, sources: Ints) -> Column:
    gaps, levels = column.missing, tuple(dict.fromkeys((*donor.levels, *column.levels)))
    values = np.array(recode(column, levels) if column.coded else column.values, column.values.dtype)
    values[gaps] = donor.values[sources[gaps]]
    return replace(column, values=values, levels=levels)
