"""Fitting a Cox model, and the likelihood-ratio tests that refit it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from math import inf

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Design, learn
from reportgen.metrics.survival import SurvivalTarget
from reportgen.models.cox.likelihood import PartialLikelihood, RiskSets, maximize, maximum_within
from reportgen.models.cox.outcome import SurvivalOutcome, cluster_of, group_codes, strata_of, time_and_status
from reportgen.models.likelihood_ratios import likelihood_ratio, term_rows
from reportgen.models.wald import WaldFit, about_means, find_aliases
from reportgen.results.model import Anova, NestedTest
from reportgen.table import Table
from reportgen.tails import chi_squared_tail

_REFITTED_TERMS = 20  # with more, terms are tested by Wald's method


@dataclass(frozen=True, eq=False, kw_only=True)
class CoxFit(WaldFit):
    """It predicts hazards relative to R's reference row: indicators at 0, and other columns at their means."""

    outcome: SurvivalOutcome
    target: SurvivalTarget
    likelihood: PartialLikelihood  # at its maximum, on centred columns divided by `ranges`
    null: PartialLikelihood  # the same with every slope at 0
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


def fit_cox(candidate: Candidate, rows: Table, whole: CoxFit | None = None) -> CoxFit:
    outcome = whole.outcome if whole else SurvivalOutcome.learn(candidate.formula, rows)
    target = outcome.read(rows)
    if np.isnan(target.values).any():
        raise InputError("has rows with no stratum. Change strata() so that every row has one.")
    if not target.events.any():
        raise InputError(
            f"has no events: all {len(rows):,} fitted rows are censored. Check the status in Surv(), and data.filter."
        )
    # The baseline hazard stands for an intercept, so factors are coded as if there were one.
    design = Design.learn(replace(candidate.formula, intercept=True), rows, fold=whole is not None)
    matrix, offset, sets = design.matrix(rows), design.offset(rows), RiskSets(target)
    kept, null_space = find_aliases(design, _comparable(matrix, target))
    x = matrix[:, np.flatnonzero(kept)[1:]]
    means, ranges = x.mean(axis=0), np.ptp(x, axis=0)
    offset = np.zeros(len(rows)) if offset is None else offset
    scaled = np.asfortranarray(((x - means) / ranges)[sets.order])  # the running sums go down the columns
    null = PartialLikelihood(sets, scaled, offset[sets.order], np.zeros(x.shape[1]))
    best = maximize(null)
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
        null=null,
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


def cluster_scores(likelihood: PartialLikelihood, clusters: Ints) -> Floats:
    """(clusters, slopes)."""
    totals = np.zeros((clusters.max() + 1, len(likelihood.slopes)))
    np.add.at(totals, clusters[likelihood.sets.order], likelihood.score_residuals())
    return totals


def analysis_of_deviance(fit: CoxFit) -> Anova:
    """As R's `anova` and `car::Anova`. Likelihood ratios assume independent rows, so robust errors get Wald tests."""
    best, assign = fit.likelihood, fit.design.assign[fit.columns]
    if fit.clusters is not None or len(fit.design.formula.terms) > _REFITTED_TERMS:
        return fit.term_tests()

    @cache
    def without(numbers: frozenset[int]) -> tuple[float, float]:
        if not (absent := np.isin(assign, list(numbers))).any():
            return 0.0, 0
        return 2 * (best.value - maximum_within(best, ~absent)), int(absent.sum())

    type1, type2 = (term_rows(fit.design.formula, without, in_order=order) for order in (True, False))
    return Anova("likelihood_ratio", type1, type2, "chi_squared")


def risk_set_terms(candidate: Candidate) -> tuple[object, ...]:
    """Models whose likelihoods or concordances are compared must agree in these."""
    return time_and_status(candidate.formula), frozenset(strata_of(candidate.formula))


def compare_nested(smaller: CoxFit, larger: CoxFit) -> NestedTest | None:
    own, other = ((*risk_set_terms(fit.candidate), set(fit.candidate.formula.offsets)) for fit in (smaller, larger))
    if own != other:
        return None
    small, large = (fit.likelihood.x[np.argsort(fit.likelihood.sets.order)] for fit in (smaller, larger))
    fall = 2 * (larger.likelihood.value - smaller.likelihood.value)
    if (test := likelihood_ratio(smaller, larger, small, large, fall)) is None or larger.clusters is None:
        return test
    inside = np.linalg.lstsq(large, small, rcond=None)[0]
    beyond = np.linalg.qr(inside, mode="complete")[0][:, inside.shape[1] :].T * larger.ranges
    statistic = test.df * larger.wald_test(beyond @ np.eye(len(larger.kept))[larger.columns])[0]
    return replace(test, test="wald", statistic=statistic, p_value=chi_squared_tail(statistic, test.df))
