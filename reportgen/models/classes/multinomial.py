"""Multinomial logistic regression, as R's `nnet::multinom`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from reportgen.candidates import Candidate
from reportgen.metrics.classes import Classes
from reportgen.models.classes.fit import ClassFit
from reportgen.models.classes.kind import ClassKind
from reportgen.models.classes.likelihood import Baseline
from reportgen.models.glm.printout.numbers import column
from reportgen.models.glm.printout.tables import grid_lines
from reportgen.results.model import Coefficient, OutcomeCoefficient, RCall
from reportgen.table import Table


class Multinomial(ClassKind):
    noun = "a multinomial model"
    refused_functions = ("s", "Pair", "cbind", "offset")
    form = Baseline

    def classes(self, candidate: Candidate, rows: Table) -> Classes:
        return Classes.learn(candidate.formula.response, rows)

    def tidy(self, fit: ClassFit, confidence: float) -> tuple[tuple[Coefficient, ...], tuple[Coefficient, ...]]:
        rows = ((level, row) for level, one in fit.logits.items() for row in one.tidy(confidence))
        reference = fit.levels[0]
        return tuple(OutcomeCoefficient(**asdict(row), outcome=level, reference=reference) for level, row in rows), ()

    def r_call(self, fit: ClassFit) -> RCall:
        options = {"trace": "FALSE", "reltol": "1e-14", "maxit": "1000", "MaxNWts": "10000"}
        return RCall("nnet", "multinom", options)

    def r_tables(self, coefficients: Sequence[Coefficient], thresholds: Sequence[Coefficient]) -> list[str]:
        outcomes = list(dict.fromkeys(row.outcome for row in coefficients if isinstance(row, OutcomeCoefficient)))
        terms = [row.term for row in coefficients[: len(coefficients) // len(outcomes)]]

        def table(name: str) -> list[str]:
            values = [getattr(row, name) for row in coefficients]
            return grid_lines(outcomes, {term: column(values[place :: len(terms)]) for place, term in enumerate(terms)})

        return ["Coefficients:", *table("estimate"), "", "Std. Errors:", *table("std_error")]


KIND = Multinomial()
