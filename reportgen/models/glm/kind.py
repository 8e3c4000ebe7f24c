"""Least squares and generalized linear models as a kind. Their shortcuts through the folds are private to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.metrics.targets import BinaryTarget, NumberTarget, Target
from reportgen.models import glm
from reportgen.models.glm.checks import diagnose
from reportgen.models.glm.cross_validation import check_refits, cross_validate
from reportgen.models.glm.point_fit import Residual
from reportgen.models.kind import ModelKind
from reportgen.resampling.folds import Folds, OutOfFold
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import Anova, ModelResult, NestedTest
from reportgen.spec.keys import Spec
from reportgen.spec.keys.model import REFIT_KEYS
from reportgen.table import Table

# With more rows than this for each coefficient, leaving one out changes nothing that would show.
_MOST_ROWS_PER_COEFFICIENT = 1_000


class Glm(ModelKind[glm.Fit]):
    noun = "this model"
    options = frozenset({"weights", "family", "link", "std_errors", "bootstrap", "smearing", "impute", *REFIT_KEYS})
    refused_functions = ("Pair",)

    def fit(self, candidate: Candidate, rows: Table, whole: glm.Fit | None = None) -> glm.Fit:
        return glm.fit(candidate, rows)

    def target(self, fit: glm.Fit, rows: Table, threshold: float) -> Target:
        """A proportion without its number of trials is scored as a number."""
        values, trials = fit.observed(rows), fit.trials(rows)
        if fit.family.binary and (fit.weights is not None or ((fit.response == 0) | (fit.response == 1)).all()):
            return BinaryTarget(values, trials, threshold)
        return NumberTarget(values, trials)

    def summarize(self, fit: glm.Fit, spec: Spec, *, reported: bool) -> ModelResult:
        confidence, seed = spec.report.confidence, spec.evaluation.seed
        model = glm.summarize(fit, confidence, seed=seed, standardized=spec.wants_standardized, profile=reported)
        if fit.transform is None or fit.transform.linear:
            return model
        return replace(model, back_transformed="mean" if fit.smearing else "median")

    def check(self, fit: glm.Fit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
        return diagnose(fit, dataset, spec)

    def augment(self, fit: glm.Fit) -> dict[str, Floats]:
        """On the scale of the formula's left side."""
        first = "response" if fit.least_squares else "deviance"
        types: tuple[Residual, ...] = get_args(Residual)
        return {"fitted": fit.fitted} | {one: fit.residuals(one) for one in sorted(types, key=lambda one: one != first)}

    def term_tests(self, fit: glm.Fit) -> Anova:
        return glm.anova(fit)

    def nested_test(self, smaller: glm.Fit, larger: glm.Fit) -> NestedTest | None:
        return glm.compare_nested(smaller, larger) if smaller.rank < larger.rank else None

    def refuse_bad_responses(self, candidates: Sequence[Candidate], rows: Table) -> None:
        glm.check_responses(candidates, rows)

    def fit_all(self, candidates: Sequence[Candidate], rows: Table, folds: Folds | None) -> list[glm.Fit]:
        return glm.fit_all(candidates, rows, folds)

    def limit_refits(self, fits: Sequence[glm.Fit], folds: Folds, repeats: int) -> None:
        check_refits(fits, folds, repeats)

    def cross_validate(self, fits: Sequence[glm.Fit], folds: Folds) -> Iterator[OutOfFold]:
        return cross_validate(fits, folds)

    def leave_one_out(self, fit: glm.Fit) -> Floats | None:
        """With the model's columns as they are."""
        if not fit.least_squares or fit.n > _MOST_ROWS_PER_COEFFICIENT * fit.rank:
            return None
        free = 1 - fit.leverage
        return None if (free < 1e-8).any() else fit.to_response(fit.response - (fit.response - fit.linear) / free)


KIND = Glm()
