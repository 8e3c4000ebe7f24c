"""Mixed models as a kind: any formula with a random term. scipy's sparse matrices load only when one is fitted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import Call, walk
from reportgen.formula.terms import BARS
from reportgen.metrics.targets import Target
from reportgen.models.glm.families import FAMILIES
from reportgen.models.glm.kind import KIND as GLM
from reportgen.models.kind import ModelKind
from reportgen.models.mixed import sections
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import Anova, ModelResult, NestedTest
from reportgen.spec.keys import Spec
from reportgen.spec.keys.model import REFIT_KEYS
from reportgen.table import Table
from reportgen.tails import f_tail

if TYPE_CHECKING:
    from reportgen.models.mixed.fit import MixedFit


class Mixed(ModelKind["MixedFit"]):
    noun = "a mixed model"
    options = frozenset({"weights", "family", "link", *REFIT_KEYS})
    special_terms = frozenset(BARS)
    sections = sections.SECTIONS
    main_tables = ("variance_components",)
    main_figures = ("effects", "group_effects")

    def claims(self, candidate: Candidate) -> bool:
        return bool(candidate.formula.groups)

    def refuse_unsupported(self, candidate: Candidate) -> None:
        options, key = candidate.options, candidate.key
        if options.family not in ("gaussian", "binomial", "poisson"):
            remedy = "For extra variation in counts, add a random intercept for a column that numbers the rows."
            raise InputError(f"must be gaussian, binomial or poisson in a mixed model. {remedy}", (*key, "family"))
        super().refuse_unsupported(candidate)
        if options.link not in (None, link := FAMILIES[options.family].link_name):
            raise InputError(f"must be {link} in a {options.family} mixed model. Remove it.", (*key, "link"))
        if options.marginal_effects:
            raise InputError('does not apply to a mixed model. Use "means" instead.', (*key, "marginal_effects"))
        if "." in candidate.formula.columns:
            raise InputError("has a dot in a random term. Name the columns, as in (x | g).", key)
        if any(isinstance(node, Call) and node.function in ("s", "Pair") for node in walk(candidate.formula.node)):
            raise InputError("has s() or Pair(), which a mixed model cannot take. For a curve, use ns(x, 3).", key)

    def fit(self, candidate: Candidate, rows: Table) -> MixedFit:
        from reportgen.models.mixed.fit import fit_mixed

        return fit_mixed(candidate, rows)

    def refit(self, whole: MixedFit, rows: Table) -> MixedFit:
        from reportgen.models.mixed.fit import fit_mixed

        return fit_mixed(whole.candidate, rows, whole.plain.problem.left_side)

    def refuse_bad_responses(self, candidates: Sequence[Candidate], rows: Table) -> None:
        GLM.refuse_bad_responses(candidates, rows)

    def augment(self, fit: MixedFit) -> dict[str, Floats]:
        """Given the groups' effects, as in lme4."""
        plain = fit.plain
        return GLM.augment(replace(plain, estimate=replace(plain.estimate, linear=fit.fitted_linear)))

    def target(self, fit: MixedFit, rows: Table, threshold: float) -> Target:
        return GLM.target(fit.plain, rows, threshold)

    def summarize(self, fit: MixedFit, spec: Spec, *, reported: bool) -> ModelResult:
        from reportgen.models.mixed.summary import summarize

        return summarize(fit, spec.report.confidence)

    def check(self, fit: MixedFit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
        from reportgen.models.mixed.checks import diagnose

        return diagnose(fit, dataset, spec)

    def term_tests(self, fit: MixedFit) -> Anova:
        return fit.term_tests()

    def nested_test(self, smaller: MixedFit, larger: MixedFit) -> NestedTest | None:
        """As R's `anova`, by maximum likelihood. Fixed effects nest by what their columns span."""
        df = larger.df_model - smaller.df_model
        if df <= 0 or _setting(smaller) != _setting(larger) or not _covariances(smaller) <= _covariances(larger):
            return None
        small, large = smaller.likelihood.x, larger.likelihood.x
        if np.abs(large @ np.linalg.lstsq(large, small)[0] - small).max() > 1e-7 * np.abs(small).max():
            return None
        fall, names = max(smaller.deviance - larger.deviance, 0.0), (smaller.candidate.name, larger.candidate.name)
        return NestedTest(*names, "likelihood_ratio", df, inf, fall, fall, f_tail(fall / df, df, inf))


def _setting(fit: MixedFit) -> tuple[object, ...]:
    formula = fit.candidate.formula
    return formula.response, set(formula.offsets), fit.link, fit.candidate.weights, fit.table.rows.tobytes()


def _covariances(fit: MixedFit) -> set[tuple[frozenset[str], ...]]:
    """Each variance and covariance that it estimates, by its grouping and its terms."""
    pairs = ((one, pair) for one in fit.z.groupings for pair in zip(*one.free, strict=True))
    return {(frozenset(one.columns), frozenset(one.terms[place] for place in pair)) for one, pair in pairs}


KIND = Mixed()
