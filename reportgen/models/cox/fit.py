"""Fitting a Cox model, and the likelihood-ratio tests that refit it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import inf, nan

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Design, learn
from reportgen.metrics.survival import SurvivalTarget
from reportgen.models.cox.likelihood import Likelihood, RiskSets, maximize
from reportgen.models.cox.outcome import Outcome, cluster_of, group_codes, strata_of, time_and_status
from reportgen.models.wald import WaldFit, about_means, find_aliases
from reportgen.results.model import Anova, AnovaRow, NestedTest
from reportgen.table import Table
from reportgen.tails import chi_squared_tail

_REFITTED_TERMS = 20  # with more, terms are tested by Wald's method


@dataclass(frozen=True, eq=False, kw_only=True)
class CoxFit(WaldFit):
    """It predicts hazards relative to R's reference row: indicators at 0, and other columns at their means."""

    outcome: Outcome
    target: SurvivalTarget
    likelihood: Likelihood  # at its maximum, on centred columns divided by `ranges`
    ranges: Floats  # (slopes,)
    clusters: Ints | None  # for robust errors; each row may be its own

    @property
    def columns(self) -> Ints:
        """The design's columns that have a slope."""
        return np.flatnonzero(self.kept)[1:]

    @property
    def df_model(self) -> float:
        return len(self.ranges)

    @property
    def events(self) -> int:
        return int(self.target.events.sum())

    @property
    def infinite(self) -> Bools:
        """(slopes,): those that would go on growing though the likelihood has stopped."""
        return np.abs(self.likelihood.step) > 0.1

    def at_zero(self) -> Likelihood:
        best = self.likelihood
        return Likelihood(best.sets, best.x, best.offset, np.zeros_like(best.slopes))


def fit_cox(candidate: Candidate, rows: Table, coding: Outcome | None = None) -> CoxFit:
    """A fold is given the `coding` of the whole data."""
    outcome = coding or Outcome.learn(candidate.formula, rows)
    target = outcome.read(rows)
    if np.isnan(target.values).any():
        raise InputError("has rows with no stratum. Change strata() so that every row has one.")
    if not target.events.any():
        raise InputError(
            f"has no events: all {len(rows):,} fitted rows are censored. Check the status in Surv(), and data.filter."
        )
    # The baseline hazard stands for an intercept, so factors are coded as if there were one.
    design = Design.learn(replace(candidate.formula, intercept=True), rows, fold=coding is not None)
    matrix, offset, sets = design.matrix(rows), design.offset(rows), RiskSets(target)
    kept, null_space = find_aliases(design, _comparable(matrix, target))
    x = matrix[:, np.flatnonzero(kept)[1:]]
    means, ranges = x.mean(axis=0), np.ptp(x, axis=0)
    offset = np.zeros(len(rows)) if offset is None else offset
    best = maximize(sets, ((x - means) / ranges)[sets.order], offset[sets.order])
    covariance = np.linalg.inv(best.information)
    if (clusters := _clusters(candidate, rows)) is not None:
        influence = cluster_scores(best, clusters) @ covariance
        covariance = influence.T @ influence
    reference = np.where(np.isin(x, (-1, 0, 1)).all(axis=0), 0, means)
    coefficients, covariance = about_means(kept, reference, best.slopes / ranges, covariance / np.outer(ranges, ranges))
    return CoxFit(
        candidate=candidate,
        table=rows,
        design=design,
        coefficients=coefficients,
        covariance=covariance,
        null_space=null_space,
        link="log",
        outcome=outcome,
        target=target,
        likelihood=best,
        ranges=ranges,
        clusters=clusters,
    )


def _comparable(matrix: Floats, target: SurvivalTarget) -> Floats:
    """All that the likelihood sees of the columns: how they differ, within a stratum, among rows ever at risk."""
    first_event = np.full(target.strata.max() + 1, inf)
    np.minimum.at(first_event, target.strata[target.events], target.values[target.events])
    at_risk = target.values >= first_event[target.strata]
    _, firsts, strata = np.unique(target.strata[at_risk], return_index=True, return_inverse=True)
    matrix = matrix[at_risk]
    return np.asarray(matrix - matrix[firsts[strata]] + matrix[0])


def _clusters(candidate: Candidate, rows: Table) -> Ints | None:
    if (node := cluster_of(candidate)) is None:
        return None if candidate.options.std_errors == "classical" else np.arange(len(rows))
    codes = group_codes([learn(node, rows)], rows)
    if not codes.any():
        raise InputError("has only one cluster. Cluster by a column with many values, or not at all.")
    return codes


def cluster_scores(likelihood: Likelihood, clusters: Ints) -> Floats:
    """(clusters, slopes)."""
    totals = np.zeros((clusters.max() + 1, len(likelihood.slopes)))
    np.add.at(totals, clusters[likelihood.sets.order], likelihood.score_residuals())
    return totals


def analysis_of_deviance(fit: CoxFit) -> Anova:
    """As R's `anova` and `car::Anova`. Likelihood ratios assume independent rows, so robust errors get Wald tests."""
    terms, best, assign = fit.design.formula.terms, fit.likelihood, fit.design.assign[fit.columns]
    if fit.clusters is not None or len(terms) > _REFITTED_TERMS:
        return fit.term_tests()
    numbers = frozenset(range(1, len(terms) + 1))

    @cache
    def log_likelihood(included: frozenset[int]) -> float:
        return maximize(best.sets, best.x[:, np.isin(assign, list(included))], best.offset).value

    def test(number: int, given: frozenset[int]) -> AnovaRow:
        df = int((assign == number).sum())
        fall = max(2 * (log_likelihood(given | {number}) - log_likelihood(given)), 0.0) if df else nan
        return AnovaRow(terms[number - 1].label, df, fall, fall, chi_squared_tail(fall, df))

    def type2() -> Iterator[AnovaRow]:
        for number, term in enumerate(terms, 1):
            yield test(number, frozenset(n for n in numbers if not set(term.variables) <= set(terms[n - 1].variables)))

    type1 = tuple(test(number, frozenset(range(1, number))) for number in sorted(numbers))
    return Anova("likelihood_ratio", type1, tuple(type2()), "chi_squared")


def risk_set_terms(candidate: Candidate) -> tuple[object, ...]:
    """Models whose likelihoods or concordances are compared must agree in these."""
    return time_and_status(candidate.formula), frozenset(strata_of(candidate.formula))


def compare_nested(smaller: CoxFit, larger: CoxFit) -> NestedTest | None:
    """Nesting is a matter of what the columns span, so `x` lies within `ns(x, 3)`."""
    df = larger.df_model - smaller.df_model
    own, other = ((*risk_set_terms(fit.candidate), set(fit.candidate.formula.offsets)) for fit in (smaller, larger))
    if df <= 0 or own != other or not np.array_equal(smaller.table.rows, larger.table.rows):
        return None
    small, large = (fit.likelihood.x[np.argsort(fit.likelihood.sets.order)] for fit in (smaller, larger))
    inside = np.linalg.lstsq(large, small, rcond=None)[0]
    if not np.allclose(large @ inside, small, rtol=0, atol=1e-7):
        return None
    fall = max(2 * (larger.likelihood.value - smaller.likelihood.value), 0.0)
    test, statistic = "likelihood_ratio", fall
    if larger.clusters is not None:
        beyond = np.linalg.qr(inside, mode="complete")[0][:, inside.shape[1] :].T * larger.ranges
        test, statistic = "wald", df * larger.wald_test(beyond @ np.eye(len(larger.kept))[larger.columns])[0]
    names = smaller.candidate.name, larger.candidate.name
    return NestedTest(*names, test, df, inf, fall, statistic, chi_squared_tail(statistic, df))
