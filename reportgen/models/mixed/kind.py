"""Mixed models as a kind: any formula with a random term."""

from __future__ import annotations

from dataclasses import replace

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula.terms import BARS
from reportgen.metrics.targets import Target
from reportgen.models.glm import check_responses
from reportgen.models.glm.families import FAMILIES
from reportgen.models.glm.kind import KIND as GLM
from reportgen.models.kind import ModelKind
from reportgen.models.likelihood_ratios import likelihood_ratio
from reportgen.models.mixed import sections
from reportgen.models.mixed.checks import diagnose
from reportgen.models.mixed.fit import MixedFit, fit_mixed
from reportgen.models.mixed.summary import summarize
from reportgen.results.model import Anova, NestedTest
from reportgen.spec.keys.model import REFIT_KEYS
from reportgen.table import Table


class Mixed(ModelKind[MixedFit]):
    noun = "a mixed model"
    options = frozenset({"weights", "family", "link", *REFIT_KEYS})
    special_terms = frozenset(BARS)
    sections = sections.SECTIONS
    main_tables = ("variance_components",)
    main_figures = ("effects", "group_effects")
    families = ("gaussian", "binomial", "poisson")
    questions = ("hypotheses", "means")

    fit = staticmethod(fit_mixed)
    summarize = staticmethod(summarize)
    check = staticmethod(diagnose)
    refuse_bad_responses = staticmethod(check_responses)

    def refuse_unsupported(self, candidate: Candidate) -> None:
        options, key = candidate.options, candidate.key
        if options.family in ("quasipoisson", "negative_binomial"):
            remedy = "For extra variation in counts, add a random intercept for a column that numbers the rows."
            raise InputError(f"must be gaussian, binomial or poisson in a mixed model. {remedy}", (*key, "family"))
        super().refuse_unsupported(candidate)
        if options.link not in (None, link := FAMILIES[options.family].link_name):
            raise InputError(f"must be {link} in a {options.family} mixed model. Remove it.", (*key, "link"))
        if "." in candidate.formula.columns:
            raise InputError("has a dot in a random term. Name the columns, as in (x | g).", key)

    def augment(self, fit: MixedFit) -> dict[str, Floats]:
        """Given the groups' effects, as in lme4."""
        plain = fit.plain
        return GLM.augment(replace(plain, estimate=replace(plain.estimate, linear=fit.fitted_linear)))

    def target(self, fit: MixedFit, rows: Table, threshold: float) -> Target:
        return GLM.target(fit.plain, rows, threshold)

    def term_tests(self, fit: MixedFit) -> Anova:
        return fit.term_tests()

    def nested_test(self, smaller: MixedFit, larger: MixedFit) -> NestedTest | None:
        """As R's `anova`, by maximum likelihood."""
        if _setting(smaller) != _setting(larger) or not _covariances(smaller) <= _covariances(larger):
            return None
        small, large = smaller.likelihood.x, larger.likelihood.x
        return likelihood_ratio(smaller, larger, small, large, smaller.deviance - larger.deviance)


def _setting(fit: MixedFit) -> tuple[object, ...]:
    formula = fit.candidate.formula
    return formula.response, set(formula.offsets), fit.link, fit.candidate.weights


def _covariances(fit: MixedFit) -> set[tuple[frozenset[str], ...]]:
    """Each variance and covariance that it estimates, by its grouping and its terms."""
    pairs = ((one, pair) for one in fit.z.groupings for pair in zip(*one.free, strict=True))
    return {(frozenset(one.columns), frozenset(one.terms[place] for place in pair)) for one, pair in pairs}


KIND = Mixed()
