"""Asks a fitted model about rows of our own making: typical ones, with a few predictors set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from math import nan

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.effects.inputs import Inputs
from reportgen.effects.scale import find_scale
from reportgen.formula import Call, Name
from reportgen.models.glm import Fit, contrast_limits
from reportgen.results.common import Estimate
from reportgen.results.effects import Change, Direction, Setting
from reportgen.results.model import ModelResult, without_noise
from reportgen.table import Table
from reportgen.tails import critical

Where = tuple[Setting, ...]
Pair = tuple[Setting, Setting, Where]

_PROFILED_CELLS = 2e7  # contrasts by rows by columns; where there are more, Wald limits are about the same
_AVERAGED_CELLS = 300_000


class ReferenceGrid:
    """A design row here has the offset as its last entry."""

    def __init__(self, inputs: Inputs, model: ModelResult, confidence: float, seed: int, exact: bool) -> None:
        self.inputs, self.fit = inputs, inputs.fit
        self.confidence, self.seed, self.method = confidence, seed, model.intervals
        self.critical = self.fit.critical(confidence)
        self.binary = model.binary
        self.exact = exact  # the fit is perfect, so its standard errors are rounding noise
        self.scale, self.worth = find_scale(self.fit)
        terms = {row.term for row in model.coefficients}  # a smooth's columns are in no table, nor is Cox's intercept
        listed = [column for column, name in enumerate(self.fit.design.names) if name in terms]
        self.table = dict(zip(listed, model.coefficients, strict=True))  # by design column
        self._mixture: tuple[dict[str, Floats], Floats] | None = None  # values to average over, and their shares
        self.balanced: dict[str, tuple[Ints, Floats]] = {}  # factors with no typical level, which are averaged over
        self.exposure = self._find_exposure()
        self.one_predictor = len(inputs.terms) == 1 and set(inputs.free) - {self.exposure} == set(inputs.terms)
        self.typical = {name: inputs.typical(name) for name in inputs.free}
        if inputs.intercepts:
            commonest = max(inputs.intercepts, key=lambda name: inputs.values(name).sum())
            self.typical |= {name: float(name == commonest) for name in inputs.intercepts}
        self.typical_is_row = bool(inputs.free) and bool(np.isnan(self.estimate(self.design({}))[0][0]))
        if self.typical_is_row:
            self.typical = self._nearest_row()
        if self.exposure:
            self.typical[self.exposure] = 1.0
        if not self.typical_is_row and self.scale != "prediction":
            self.balanced = inputs.balanced(fewest=2 if self.scale == "difference" else 3)
            if self.balanced and np.isnan(self.estimate(self.design({}))[0][0]):
                self.balanced = {}  # one is nested in a factor that is held at a level

    def averaged_over(self, names: tuple[str, ...]) -> ReferenceGrid | None:
        """A grid whose every row is the mean over the values of these predictors in the data, if that is affordable."""
        values = np.column_stack([self.inputs.sample[name].values for name in names]).astype(float)
        cases, places = np.unique(values, axis=0, return_inverse=True)
        if len(cases) * len(self.fit.design.names) > _AVERAGED_CELLS:
            return None
        counts = np.bincount(places.ravel(), self.inputs.counts)
        averaged = copy(self)
        averaged._mixture = dict(zip(names, cases.T, strict=True)), counts / counts.sum()
        return averaged

    def _find_exposure(self) -> str | None:
        """The column t of a lone `offset(log(t))` under a natural log, which makes the model one of rates."""
        if self.scale != "ratio" or not np.isclose(self.worth, 1) or len(self.inputs.formula.offsets) != 1:
            return None
        if isinstance(response := self.inputs.formula.response, Call) and response.function == "Surv":
            return None  # a hazard is a rate already
        node = self.inputs.formula.offsets[0]
        if isinstance(node, Call) and node.function == "offset":
            node = node.args[0]
        if isinstance(node, Call) and node.function == "log" and len(node.args) == 1 and not node.keywords:
            inner = node.args[0]
            if isinstance(inner, Name) and inner.name in self.inputs.free and inner.name not in self.inputs.terms:
                return inner.name
        return None

    def _nearest_row(self) -> dict[str, float]:
        """With aliased columns or an empty cell, the medians may be a combination that has no prediction."""
        sample = self.inputs.sample
        distance = np.zeros(len(sample))
        for name, value in self.typical.items():
            values = sample[name].values
            spread = values.std() or 1.0
            distance += values != value if sample[name].categorical else ((values - value) / spread) ** 2
        return {name: float(sample[name].values[distance.argmin()]) for name in self.typical}

    def rows(self, values: Mapping[str, Floats | float]) -> Table:
        count = max((np.size(value) for value in values.values()), default=1)
        columns = {}
        for name, value in {**self.typical, **values}.items():
            column = self.inputs.sample[name]
            columns[name] = replace(column, values=np.full(count, value, dtype=column.values.dtype))
        table = Table(columns, np.arange(1, count + 1))
        for name, link in self.inputs.links.items():
            table = table.assign({name: link.follow(table)})
        return table

    def design(self, values: Mapping[str, Floats | float]) -> Floats:
        if self._mixture is None:
            return self._design(values)
        cases, shares = self._mixture
        crossed = {name: np.repeat(value, len(shares)) for name, value in values.items()}
        count = max(map(np.size, values.values()))
        rows = self._design(crossed | {name: np.tile(value, count) for name, value in cases.items()})
        return np.asarray((rows.reshape(count, len(shares), -1) * shares[:, None]).sum(axis=1))

    def _design(self, values: Mapping[str, Floats | float]) -> Floats:
        table = self.rows(values)
        offset = self.fit.design.offset(table)
        rows = np.column_stack([self.fit.design.matrix(table), np.zeros(len(table)) if offset is None else offset])
        for columns, means in (own for name, own in self.balanced.items() if name not in values):
            rows[:, columns] = means
        return rows

    def along(self, name: str, x: Floats, where: Where = ()) -> Floats:
        return self.design({**self.held(where), name: x})

    def held(self, where: Where) -> dict[str, Floats | float]:
        return {setting.column: self.inputs.stored(setting) for setting in where}

    def estimate(self, rows: Floats) -> tuple[Floats, Floats]:
        """The linear predictor of design rows, or of differences between them, with standard errors."""
        known = np.asarray(np.isfinite(rows).all(axis=1))
        value, error = self.fit.contrast(np.where(known[:, None], rows[:, :-1], 0.0))
        return np.where(known, value + rows[:, -1], nan), np.where(known, error, nan)

    def _critical(self, rows: Floats) -> Floats | float:
        if isinstance(self.fit, Fit):
            return self.critical
        return np.array([critical(self.confidence, self.fit.joint_df(row[None, :-1])) for row in np.nan_to_num(rows)])

    def predict(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """Predictions on the response's scale, with their confidence limits."""
        linear, error = self.estimate(rows)
        margin = self._critical(rows) * error
        centre, one, other = (self.fit.to_response(linear + side * margin) for side in (0, -1, 1))
        low, high = np.minimum(one, other), np.maximum(one, other)
        # Limits on the far side of a pole of the inverse link do not bound anything.
        bounds = (low <= centre) & (centre <= high)
        return centre, np.where(bounds, low, nan), np.where(bounds, high, nan)

    def compare(self, pairs: Sequence[Pair]) -> tuple[Change, ...]:
        """Pairs must all set the same predictors."""
        held = [self.held((*where, side)) for start, end, where in pairs for side in (start, end)]
        return self.compare_rows(pairs, self.design({name: np.array([row[name] for row in held]) for name in held[0]}))

    def compare_rows(self, pairs: Sequence[Pair], rows: Floats) -> tuple[Change, ...]:
        """`rows` has two design rows for each pair: its start, then its end."""
        differences = self._differences(rows[1::2] - rows[::2])
        linear = self.estimate(rows)[0]
        both = (slice(2 * i, 2 * i + 2) for i in range(len(pairs)))
        return tuple(
            self._change(pair, rows[two], linear[two], *difference)
            for pair, two, difference in zip(pairs, both, differences, strict=True)
        )

    def _change(self, pair: Pair, rows: Floats, at: Floats, linear: Estimate, coefficient: str | None) -> Change:
        before, after = self.fit.to_response(at)
        if self.scale == "prediction":
            size = self._predicted_difference(rows, at, float(after - before), linear)
        else:
            size = _times(linear, self.worth)
        direction = _direction(size.value, linear)
        if self.scale in ("ratio", "odds"):
            size = Estimate(*np.exp([size.value, size.low, size.high]).tolist())
        return Change(*pair, size, direction, float(before), float(after), linear, coefficient)

    def _differences(self, rows: Floats) -> list[tuple[Estimate, str | None]]:
        """Each with limits made as the table's are, and with the coefficient that it is a multiple of, if any."""
        values, errors = self.estimate(rows)
        values = without_noise(values, errors)
        limits = values + self._critical(rows) * errors * np.array([[-1], [1]])
        moved = [np.flatnonzero(row) for row in rows]
        singles = [self.table.get(int(columns[0])) if len(columns) == 1 else None for columns in moved]
        own = np.isfinite(values) & np.array([single is None for single in singles])
        affordable = own.sum() * self.fit.n * self.fit.df_model <= _PROFILED_CELLS
        if self.exact:
            values[np.abs(values) < 1e-9 * np.ptp(self.fit.linear) + 1e-13 * np.abs(self.fit.linear).max()] = 0
            limits[:] = nan
        elif (
            own.any()
            and isinstance(self.fit, Fit)
            and (self.method == "bootstrap" or (self.method == "profile" and affordable))
        ):
            limits[:, own] = contrast_limits(self.fit, rows[own, :-1], self.confidence, seed=self.seed) + rows[own, -1]
        estimates = [Estimate(*numbers) for numbers in np.vstack([values, limits]).T.tolist()]
        for i, single in enumerate(singles):
            if single and np.isfinite(values[i]) and not self.exact:
                estimates[i] = _times(
                    Estimate(single.estimate, single.conf_low, single.conf_high), rows[i, moved[i][0]]
                )
        return [
            (estimate, single.term if single else None) for estimate, single in zip(estimates, singles, strict=True)
        ]

    def _predicted_difference(self, rows: Floats, at: Floats, value: float, linear: Estimate) -> Estimate:
        """By the delta method. Limits that contradict those on the coefficients' own scale are withheld."""
        nudge = 1e-6 * max(float(np.abs(at).max()), 1e-300)
        slopes = (self.fit.to_response(at + nudge) - self.fit.to_response(at - nudge)) / (2 * nudge)
        half = self.critical * float(self.estimate((slopes[1] * rows[1] - slopes[0] * rows[0])[None])[1][0])
        if self.exact or (abs(value) <= half) != (linear.low <= 0 <= linear.high):
            half = nan
        return Estimate(value, value - half, value + half)


def _times(estimate: Estimate, factor: float) -> Estimate:
    low, high = (estimate.low, estimate.high) if factor > 0 else (estimate.high, estimate.low)
    return Estimate(float(estimate.value * factor), float(low * factor), float(high * factor))


def _direction(size: float, linear: Estimate) -> Direction:
    if np.isnan(size):
        return "inestimable"
    if size == 0 or linear.low <= 0 <= linear.high:
        return "unclear"
    return "higher" if size > 0 else "lower"
