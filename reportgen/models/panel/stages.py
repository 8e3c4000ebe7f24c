"""Two-stage least squares, and the tests of its instruments, as `AER::ivreg` makes them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError, did_you_mean
from reportgen.formula import Design, Name, Term, names_in, parse, resolve
from reportgen.models.panel.least_squares import LeastSquares
from reportgen.models.panel.results import FirstStage, Test
from reportgen.models.wald import coefficient_rows
from reportgen.tails import chi_squared_tail, ratio


def endogenous_terms(candidate: Candidate) -> list[int]:
    """Numbered from 1. A column stands for every term that uses it, and an expression for those that contain it."""
    formula, numbers = candidate.formula, []
    assert candidate.instruments
    for text in candidate.options.instruments:
        key = (*candidate.key, "instruments", text)
        try:
            node = resolve(Name(text) if text in formula.predictors else parse(text), formula.predictors)
        except InputError:
            node = Name(text)

        def uses(term: Term, node: object = node) -> bool:
            return node in (*term.variables, *map(Name, term.columns))

        if not (own := [number for number, term in enumerate(formula.terms, 1) if uses(term)]):
            hint = did_you_mean(text, formula.predictors) or " Add it to the formula, which leaves out its instruments."
            raise InputError(f'"{text}" is not a predictor in the formula.{hint}', key)
        for term in candidate.instruments.terms:
            if uses(term) or set(names_in(formula.response)) <= set(term.columns):
                raise InputError(f'{term.label} is made from "{text}" or the response, so it is no instrument.', key)
        numbers += own
    return numbers


class Stages:
    """`plain` is the fit without instruments, and `excluded`, (rows, columns), is the matrix of `instruments`."""

    def __init__(
        self, plain: LeastSquares, design: Design, endogenous: Bools, instruments: Design, excluded: Floats
    ) -> None:
        kept = plain.solution.kept
        self.plain, self.columns = plain, np.flatnonzero(endogenous & kept)
        self.names = [design.names[column] for column in self.columns]
        exogenous, used = design.predictors_in(~endogenous), tuple(design.predictors_in(self.columns))
        self.endogenous = tuple(name for name in used if name not in exogenous) or used
        self.sources = tuple(name for name in instruments.formula.predictors if name not in design.formula.predictors)
        self.sources = self.sources or instruments.formula.predictors
        self.instruments = np.array(instruments.names)[instruments.assign > 0].tolist()
        self.z = np.column_stack([plain.x[:, kept & ~endogenous], excluded[:, instruments.assign > 0]])
        self.outside = np.arange(self.z.shape[1] - len(self.instruments), self.z.shape[1])
        self.tolerances = np.r_[design.tolerances[kept & ~endogenous], instruments.tolerances[instruments.assign > 0]]
        self.first = [self._on_instruments(plain.x[:, column]) for column in self.columns]
        if not self.first:
            raise InputError("has instruments for a predictor that the other terms or the absorbed factors determine.")
        self.count = int(self.first[0].solution.kept[self.outside].sum())
        if self.count < len(self.first):
            raise InputError(
                f"has too few instruments: {self.count} for {len(self.first)} endogenous "
                f"{'column' if len(self.first) == 1 else 'columns'} ({', '.join(self.names[:6])}). Give at least one "
                "for each. One that the formula or the absorbed factors already contain does not count."
            )
        projected = plain.x * kept
        projected[:, self.columns] -= np.column_stack([stage.residuals for stage in self.first])
        self.second = replace(plain, projected=projected)
        if self.second.solution.rank < kept.sum():
            raise InputError("has instruments that do not move each endogenous predictor on its own. Give others.")

    def _on_instruments(self, y: Floats) -> LeastSquares:
        return LeastSquares(y, self.z, self.z, self.tolerances, self.plain.errors)

    def first_stages(self, confidence: float) -> Iterator[FirstStage]:
        for name, stage, conditional in zip(self.names, self.first, self.conditional, strict=True):
            errors = stage.covariance.contrast(np.eye(self.z.shape[1])[self.outside])[1]
            estimates = stage.solution.coefficients[self.outside]
            rows = coefficient_rows(self.instruments, estimates, errors, stage.covariance.df, confidence)
            gain = float(np.square(stage.solution.effects[-self.count :]).sum())
            yield FirstStage(name, rows, stage.test(self.outside), conditional, ratio(gain, gain + stage.solution.sse))

    @cached_property
    def conditional(self) -> list[float]:
        """The F of the instruments for what the other endogenous columns leave of each (Sanderson and Windmeijer)."""
        found, second = [], self.second
        for column in self.columns:
            rest = replace(second, y=second.x[:, column], projected=second.projected.copy())
            rest.projected[:, column] = 0
            test = self._on_instruments(rest.residuals).test(self.outside)
            found.append(test.statistic * self.count / (self.count - len(self.first) + 1))
        return found

    @cached_property
    def wu_hausman(self) -> Test:
        x = np.column_stack([self.plain.x, self.second.projected[:, self.columns]])
        tolerances = np.r_[self.plain.tolerances, np.full(len(self.columns), 1e-7)]
        both = replace(self.plain, x=x, projected=x, tolerances=tolerances)
        return both.test(np.arange(self.plain.x.shape[1], x.shape[1]))

    def over_identification(self, *, robust: bool) -> Test | None:
        """Sargan's n R², or Hansen's J. None where there is no instrument to spare."""
        if not (df := self.count - len(self.first)):
            return None
        residuals, stage = self.second.residuals, self.first[0]
        basis = stage.whiten(self.z)
        statistic = len(residuals) * ratio(np.square(residuals @ basis).sum(), float(residuals @ residuals))
        if robust:
            statistic = self.second.score_test(basis, df)
        return Test(statistic, chi_squared_tail(statistic, df), df)
