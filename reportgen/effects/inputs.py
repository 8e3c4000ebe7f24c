"""The predictors as a reader thinks of them: columns that can vary on their own, whatever terms they enter."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.frequencies import frequencies
from reportgen.effects.derived_links import find_links
from reportgen.formula import Call, Name, Node, names_in
from reportgen.formula.natural_order import inherent_order
from reportgen.formula.variables import Categorical
from reportgen.formula.vectors import Ordered
from reportgen.models.glm import Fit
from reportgen.models.wald import WaldFit
from reportgen.results.effects import Setting
from reportgen.sampling import sample_rows
from reportgen.table import Table

_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 2_000_000
_RANKING_ROWS = 5_000
_EXPECTED_TOGETHER = 2  # rows
_AT_A_BOUND = 0.3  # the share of outcomes that are 0, or of shares that are 1
_EVEN = 1.15  # the commonest level's count over the mean count
_RANGE = re.compile(
    r"[<>≤≥(\[]|\W?\d.*[-–+ ]|\d*\.\d|\d+(mg|g|kg|ml|%)$|(under|over|less|more|below|above) ", re.IGNORECASE
)


class Inputs:
    def __init__(self, fit: Fit | WaldFit, derive: Mapping[str, str]) -> None:
        self.fit = fit
        self.least_squares = fit if isinstance(fit, Fit) and fit.least_squares else None  # it can say more
        self.formula = fit.design.formula
        self.table = fit.table.select(self.formula.predictors)
        self.positions = self._positions()
        self.sample: Table = self.table.take(self.positions)
        links = find_links(derive, self.formula.predictors, self.sample)
        # Derived groups, such as a date's month, leave their source free to move within each group.
        self.made_from = {name: link.sources for name, link in links.items() if self._marks_groups(name, link.sources)}
        self.links = {name: link for name, link in links.items() if name not in self.made_from}
        self.free = tuple(name for name in self.formula.predictors if name not in self.links)

    def _positions(self) -> Ints:
        """The rows that typical values and steps are judged from. Rows of weight zero took no part in the fit."""
        size = min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(self.formula.predictors)))
        if self._used is None:
            return sample_rows(len(self.table), size=size)
        return self._used[sample_rows(len(self._used), size=size)]

    @cached_property
    def whole_sample(self) -> Table:
        """The sampled rows with all that a refit needs."""
        return self.fit.table.take(self.positions)

    @cached_property
    def _used(self) -> Ints | None:
        weights = self.fit.weights
        return None if weights is None or weights.all() else np.flatnonzero(weights)

    def _marks_groups(self, name: str, sources: tuple[str, ...]) -> bool:
        return self.categorical(name) or (len(self.distinct(name)) == 2 and len(sources) == 1)

    def values(self, name: str) -> Floats:
        """A column's values in every fitted row."""
        values = self.table[name].values
        return values if self._used is None else values[self._used]

    @cached_property
    def counts(self) -> Floats:
        """How many cases each sampled row stands for. Weights count cases in a model of odds, or as frequencies."""
        fit = self.fit
        odds = fit.family.binary if isinstance(fit, Fit) else fit.link == "logit"
        if fit.weights is not None and (odds or self.tabled):
            return fit.weights[self.positions]
        return np.ones(len(self.positions))

    @cached_property
    def residuals(self) -> Floats | None:
        """Of the sampled rows, on the scale of the coefficients. None where such points would show nothing."""
        fit = self.fit
        own = fit if isinstance(fit, Fit) else fit.plain_fit
        if own is None or own.family.link_name not in ("identity", "log", "logit"):
            return None
        residuals = own.family.link.forward(own.response[self.positions]) - fit.linear[self.positions]
        return residuals if np.isinf(residuals).mean() <= _AT_A_BOUND else None

    @cached_property
    def tabled(self) -> bool:
        return frequencies(self.fit.candidate, self.fit.table) is not None

    def logged(self, name: str) -> bool:
        """Whether the formula takes this column's log wherever it uses it."""
        logs = [Call(function, (Name(name),)) for function in ("log", "log2", "log10")]
        return all(node in logs for node in self._variables.get(name, [Name(name)]))

    def ordered(self, name: str) -> bool:
        """Whether a predictor's groups have an order of their own."""
        column = self.table[name]
        if not column.categorical or isinstance(column, Ordered) or any(f.ordered for f in self.factors(name)):
            return True
        return inherent_order(column.levels) is not None

    def graded(self, name: str) -> bool:
        """Whether they stand for more and more of something, as doses and bins do, and districts 1 to 4 do not."""
        column = self.table[name]
        if isinstance(column, Ordered) or any(factor.ordered for factor in self.factors(name)):
            return True
        if not column.categorical:
            seen = self.distinct(name)
            return not np.array_equal(seen, np.arange(1, len(seen) + 1))
        return self.ordered(name) and all(_RANGE.match(level) for level in column.levels)

    def distinct(self, name: str) -> Floats:
        return np.unique(self.sample[name].values)

    def roots(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(s for c in columns for s in (self.links[c].sources if c in self.links else (c,))))

    @cached_property
    def terms(self) -> dict[str, list[int]]:
        """For each predictor outside the offset, the numbers of the terms that it moves, from 1."""
        terms: dict[str, list[int]] = {}
        for number, term in enumerate(self.formula.terms, 1):
            for name in self.roots(term.columns):
                terms.setdefault(name, []).append(number)
        return terms

    def columns(self, terms: list[int]) -> Ints:
        return np.flatnonzero(np.isin(self.fit.design.assign, terms))

    def spread(self, columns: Ints) -> float:
        """The standard deviation, over the cases, of these columns' part of the linear predictor."""
        matrix, counts = self._few_rows
        part = matrix[:, columns] @ np.nan_to_num(self.fit.coefficients[columns])
        return float(np.sqrt(np.average((part - np.average(part, weights=counts)) ** 2, weights=counts)))

    @cached_property
    def _few_rows(self) -> tuple[Floats, Floats]:
        rows = sample_rows(len(self.sample), size=_RANKING_ROWS)
        return self.fit.design.matrix(self.sample.take(rows)), self.counts[rows]

    def shared_terms(self, name: str) -> list[int]:
        return [n for n in self.terms[name] if len(self.roots(self.formula.terms[n - 1].columns)) > 1]

    def partners(self, name: str) -> tuple[str, ...]:
        columns = tuple(c for number in self.terms[name] for c in self.formula.terms[number - 1].columns)
        return tuple(other for other in self.roots(columns) if other != name)

    def carried(self, name: str) -> tuple[str, ...]:
        return tuple(tied for tied, link in self.links.items() if name in link.sources)

    @cached_property
    def _variables(self) -> dict[str, list[Node]]:
        variables: dict[str, list[Node]] = {}
        for variable in dict.fromkeys(v for term in self.formula.terms for v in term.variables):
            for name in names_in(variable):
                variables.setdefault(name, []).append(variable)
        return variables

    def factors(self, name: str) -> list[Categorical]:
        """The factors that the formula makes with a column."""
        variables = (self.fit.design.variables[node] for node in self._variables.get(name, ()))
        return [variable for variable in variables if isinstance(variable, Categorical)]

    def only_in_factors(self, name: str) -> bool:
        own = [factor for factor in self.factors(name) if names_in(factor.node) == (name,)]
        return 0 < len(own) == len(self._variables[name])

    def categorical(self, name: str) -> bool:
        """Whether the model sees only which group a value is in."""
        return self.table[name].categorical or self.only_in_factors(name)

    def grouped(self, name: str) -> bool:
        if self.categorical(name):
            return True
        seen = self.distinct(name)
        return len(seen) <= 2 and bool(np.isin(self.values(name), seen).all())

    def exclusive(self, name: str) -> tuple[str, ...]:
        """The 0/1 columns that code one factor together with this one: they are never 1 at once, and not by chance."""
        if name not in self._dummies:
            return ()
        own = self.values(name)
        apart = tuple(other for other in self._dummies if other != name and not own @ self.values(other))
        expected = own.sum() * sum(self.values(other).mean() for other in apart)
        return apart if expected >= _EXPECTED_TOGETHER else ()

    @cached_property
    def intercepts(self) -> tuple[str, ...]:
        """In a model with no intercept, the 0/1 columns that stand in for it: each row has exactly one of them."""
        sets = () if self.formula.intercept else ((name, *self.exclusive(name)) for name in self._dummies)
        return next((names for names in sets if np.all(sum(self.values(name) for name in names) == 1)), ())

    @cached_property
    def _dummies(self) -> list[str]:
        numbers = (name for name in self.terms if self.table[name].kind == "number")
        return [name for name in numbers if self.distinct(name).tolist() == [0, 1]]

    def observed_only(self, name: str) -> bool:
        """Whether a prediction needs one of the values in the data."""
        return bool(self.factors(name)) or any(self.links[tied].pairs for tied in self.carried(name))

    def typical(self, name: str) -> float:
        """The most common level, or the median among the cases, rounded to the digits that will be printed."""
        column = self.sample[name]
        seen, places = np.unique(column.values, return_inverse=True)
        counts = np.bincount(places, self.counts)
        if column.categorical or any(len(seen) <= len(factor.levels) for factor in self.factors(name)):
            return float(seen[counts.argmax()])
        below = np.cumsum(counts)
        low, high = seen[np.argmax(below >= below[-1] / 2)], seen[np.argmax(below > below[-1] / 2)]
        if column.kind == "date" or self.observed_only(name) or self.grouped(name):
            return float(low)
        median, spread = float(low + high) / 2, column.values.std() or 1.0
        digits = 3 + int(np.clip(np.log10(np.abs(seen).max() / spread) - 0.5, 0, 9))
        return float(f"{median:.{max(digits, len(f'{abs(median):.0f}'))}g}")

    def balanced(self, fewest: int) -> dict[str, tuple[Ints, Floats]]:
        """The factors, such as blocks, in which no level is much commoner than the rest: their columns and means."""
        found = {}
        for name, terms in self.terms.items():
            alone = len(terms) == 1 and not (self.partners(name) or self.carried(name) or name in self.made_from)
            if alone and self.categorical(name):
                counts = np.bincount(np.unique(self.sample[name].values, return_inverse=True)[1], self.counts)
                if len(counts) >= fewest and counts.max() <= _EVEN * counts.mean():
                    columns, (matrix, cases) = self.columns(terms), self._few_rows
                    found[name] = columns, np.average(matrix[:, columns], axis=0, weights=cases)
        return found

    def setting(self, name: str, value: float) -> Setting:
        column = self.table[name]
        if column.coded:
            return Setting(name, column.levels[int(value)])
        return Setting(name, ("TRUE" if value else "FALSE") if column.kind == "logical" else float(value))

    def stored(self, setting: Setting) -> float:
        """A setting's value as its column holds it."""
        if not isinstance(setting.value, str):
            return setting.value
        column = self.table[setting.column]
        return float(column.levels.index(setting.value) if column.coded else setting.value == "TRUE")
