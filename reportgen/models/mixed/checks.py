"""The checks on a mixed model. Residuals are taken about each group's own fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.data import Dataset
from reportgen.models import glm
from reportgen.models.checks import Judgement, aliased, conclude, rows_lost
from reportgen.models.glm.checks import collinearity, non_normality, overdispersion, too_few_rows
from reportgen.models.glm.checks.bends import spline_columns
from reportgen.models.glm.checks.broken_stick import course
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.influential_rows import describe_rows
from reportgen.models.glm.checks.spreads import clearest_spread
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.models.glm.checks.views import residual_views
from reportgen.models.influence import Influence
from reportgen.models.lines import straight_lines
from reportgen.models.mixed import shared_shocks
from reportgen.models.mixed.fit import MixedFit, fit_mixed
from reportgen.models.mixed.trials import NO_TRIAL, with_random_slope
from reportgen.results.common import Finding
from reportgen.results.diagnostics import LEVEL, Diagnostics
from reportgen.spec.keys import Spec
from reportgen.tails import f_tail, ratio

_FEWEST_GROUPS, _OUTCOMES_FOR_A_SLOPE = 5, 20
_OF_THE_LINE = 0.25
_PREDICTORS = 20  # that are searched for curves and varying slopes
# What is large enough to matter: a share of the residual variation, a ratio of SDs, and one of variances.
_BENT, _BENT_BINARY, _UNEVEN, _VARIED = 0.02, 0.005, 2.0, 1.5


@dataclass(frozen=True, eq=False, kw_only=True)
class _GivenGroups(glm.Fit):
    """The fit as a GLM's checks see it. The group effects use up degrees of freedom, by their leverage."""

    mixed: MixedFit

    @classmethod
    def of(cls, fit: MixedFit) -> _GivenGroups:
        estimate = fit.plain.estimate
        root = np.linalg.cholesky(np.linalg.inv(fit.best.covariance / fit.best.dispersion)).T
        solution = replace(estimate.solution, r_factor=root @ fit.plain.r_factor, coefficients=fit.coefficients)
        estimate = replace(estimate, solution=solution, linear=fit.fitted_linear, working_weights=fit.working_weights)
        return cls(fit.plain.problem, estimate, mixed=fit)

    @cached_property
    def leverage(self) -> Floats:
        fit = self.mixed
        return np.minimum(fit.error_variances(fit.likelihood.x, fit.z) * fit.working_weights / self.dispersion, 1)

    @property
    def df_model(self) -> float:
        return round(float(self.leverage.sum()))

    @cached_property
    def dispersion(self) -> float:
        return self.mixed.best.dispersion


@np.errstate(all="ignore")
def diagnose(fit: MixedFit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
    evidence = _evidence(fit, dataset, spec)
    smallest = min(fit.z.groupings, key=lambda grouping: len(grouping.keys))
    few = {"columns": smallest.columns, "groups": len(smallest.keys)}
    found = _influence(fit, evidence).check(dataset, spec.report.confidence)
    if influence := found.judgement:
        listed = {"influential_rows": describe_rows(evidence, found.rows)}
        influence = evidence.results["influential_rows"] = CheckResult(**vars(influence), stored=listed)

    def unless_rows(check: Callable[[MixedFit, Evidence], Judgement | None]) -> Judgement | None:
        return found.explain(lambda one: check(one, evidence if one is fit else _evidence(one, dataset, spec)), fit)

    results = {
        "singular_fit": Judgement("failed" if fit.singular else "passed", {"singular": fit.singular}),
        "too_few_rows": too_few_rows.check(Evidence(fit.plain, dataset, spec)),
        "few_groups": Judgement("failed", few) if len(smallest.keys) < _FEWEST_GROUPS else None,
        "aliased": aliased(fit.design, fit.kept, fit.n),
        "non_linearity": unless_rows(_curvature),
        "varying_slopes": unless_rows(_varying_slopes),
        "shared_shocks": unless_rows(shared_shocks.check),
        "non_constant_variance": unless_rows(_uneven_spread),
        "overdispersion": overdispersion.check(evidence),
        "non_normality": non_normality.check(evidence),
        "influential_rows": influence,
        "collinearity": collinearity.check(evidence),
        "rows_lost": rows_lost(dataset),
    }
    borrowed = [one for one in results.values() if isinstance(one, CheckResult)]
    stored = {key: value for one in borrowed for key, value in one.stored.items()}
    checks, findings = conclude(results, fit.n)
    # A group's effect follows its own outcomes, so bins by the whole fit would show a trend in a sound model.
    views = residual_views(evidence, binned_by=fit.plain.family.inverse_link(fit.linear))
    return Diagnostics(checks, trials=evidence.trials, views=views, **stored), findings


def _evidence(fit: MixedFit, dataset: Dataset, spec: Spec) -> Evidence:
    return Evidence(_GivenGroups.of(fit), dataset, spec)


def _influence(fit: MixedFit, evidence: Evidence) -> Influence[MixedFit]:
    """With the variances as they were estimated."""
    to_columns = np.eye(len(fit.kept))[:, fit.kept] @ fit.plain.inverse_r_factor
    pulls = fit.likelihood.weights * evidence.fit.residuals() / fit.best.dispersion / (1 - evidence.fit.leverage)
    per_unit = fit.beyond_groups(fit.likelihood.x, fit.z) @ (fit.best.covariance @ to_columns.T)
    dfbetas = (per_unit * pulls[:, None])[evidence.used] / fit.coefficient_errors
    return Influence(fit, dfbetas, fit_mixed, (lambda one: one.best.dispersion) if fit.plain.least_squares else None)


def _worst(tests: list[dict[str, Any]], tried: int) -> dict[str, Any]:
    """With Bonferroni's allowance for all that were `tried`."""
    test = min(tests, key=lambda one: (one["p_value"], -one["statistic"]))
    return test | {"p_value": min(tried * test["p_value"], 1.0), "adjusted": tried > 1}


def _curvature(fit: MixedFit, evidence: Evidence) -> Judgement | None:
    """The score test of a natural spline in place of each line, with the variances as they were estimated."""
    weights, x = fit.working_weights, fit.likelihood.x
    tests: list[dict[str, Any]] = []
    entered, derive = fit.design.matrix(fit.table)[:, fit.kept], evidence.dataset.definitions(evidence.spec)
    lines = straight_lines(fit.design, fit.design.assign[fit.kept], entered, derive)
    names = list(lines)[:_PREDICTORS]
    raw = [entered[:, lines[name]] for name in names]
    columns = np.column_stack([x, *(spline_columns((values - values.mean()) / values.std()) for values in raw)])
    right, rank = fit.z.transposed @ (columns * weights[:, None]), x.shape[1]
    cross = columns.T @ (columns * weights[:, None]) - right.T @ fit.best.conditional.solve(right)[1]
    scores = (fit.likelihood.weights * evidence.fit.residuals()) @ columns
    slopes = (fit.coefficients / fit.coefficient_errors)[fit.kept]
    for number, name in enumerate(names):
        own = slice(rank + 2 * number, rank + 2 * number + 2)
        shared = np.linalg.solve(cross[:rank, :rank], cross[:rank, own])
        sizes, directions = np.linalg.eigh(cross[own, own] - cross[own, :rank] @ shared)
        if df := int((new := sizes > 1e-7 * cross[own, own].max()).sum()):
            along = (scores[own] - scores[:rank] @ shared) @ directions[:, new]
            statistic = float(np.sum(along**2 / sizes[new])) / fit.best.dispersion / evidence.excess_dispersion
            share = min(ratio(statistic, evidence.df_residual), 1.0)
            large = _BENT_BINARY if fit.plain.family.binary else _BENT
            # As in a GLM, a curve of half the usual size also matters if it rivals its own slope.
            material = share >= large or (share >= large / 2 and statistic >= _OF_THE_LINE * slopes[lines[name]] ** 2)
            facts = {"column": name, "statistic": statistic, "df": df, "p_value": f_tail(statistic / df, df, inf)}
            tests.append(facts | {"share": share, "material": bool(material)})
    if not tests:
        return None
    curved = [one for one in tests if one["material"] and len(tests) * one["p_value"] < LEVEL]
    test = _worst(curved or tests, len(tests))
    verdict = judge(test["p_value"], material=test.pop("material"), few=evidence.few)
    shape = course(evidence, test["column"]) if verdict == "failed" else {}
    return Judgement(verdict, test | {"square": True, "curved": [one["column"] for one in curved]} | shape)


def _varying_slopes(fit: MixedFit, evidence: Evidence) -> Judgement | None:
    """The F test of a slope for each group in the residuals. A slope that is wrongly shared looks too certain."""
    weights, residual, tests = fit.working_weights[evidence.used], evidence.residual, []
    terms = zip(fit.design.formula.terms, fit.design.slices, strict=True)
    plain = [(term, own) for term, own in terms if len(term.columns) == own.stop - own.start == 1][:_PREDICTORS]
    matrix = fit.design.matrix(fit.table)[evidence.used]
    for grouping, codes in zip(fit.z.groupings, (codes[evidence.used] for codes in fit.z.codes), strict=True):
        varied = {name for design in grouping.designs for name in design.formula.predictors}
        for term, own in (pair for pair in plain if pair[0].columns[0] not in varied):
            x = matrix[:, own.start] - matrix[0, own.start]
            x = (x - (np.bincount(codes, weights * x) / np.bincount(codes, weights))[codes]) / np.ptp(x) * weights**0.5
            spread = np.bincount(codes, x * x)
            moving = spread > 1e-12 * weights.max()
            df = int(moving.sum()) - 1
            if df >= _FEWEST_GROUPS - 1 and (spare := evidence.df_residual - df) >= len(spread):
                squares = float(np.sum(np.bincount(codes, x * residual)[moving] ** 2 / spread[moving]))
                statistic = ratio(squares / df, (evidence.squares - squares) / spare)
                facts = {"column": term.columns[0], "term": term.label, "group": grouping.name, "by": grouping.columns}
                p_value = f_tail(statistic, df, spare)
                tests.append(facts | {"statistic": statistic, "df": (df, spare), "p_value": p_value})
    if not tests:
        return None
    test = _worst(tests, len(tests))
    verdict = judge(test["p_value"], material=test["statistic"] >= _VARIED, few=evidence.few)
    # A few yes-or-no outcomes say almost nothing of a group's slope, so there the test misses even large differences.
    weak = evidence.yes_or_no and evidence.n < _OUTCOMES_FOR_A_SLOPE * test["df"][0]
    test |= NO_TRIAL
    if verdict == "failed":
        test |= with_random_slope(fit, test["term"], test["group"], evidence.spec.report.confidence)
    return Judgement("untested" if weak and verdict == "passed" else verdict, test)


def _uneven_spread(fit: MixedFit, evidence: Evidence) -> Judgement | None:
    if not fit.plain.least_squares or (spread := clearest_spread(evidence)) is None:
        return None
    verdict = judge(spread.p_value, material=spread.high >= _UNEVEN * spread.low, few=evidence.few)
    facts = {"spread": asdict(spread), "p_value": spread.p_value, "weighted": evidence.fit.weights is not None}
    return Judgement(verdict, facts)
