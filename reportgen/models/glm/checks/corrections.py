"""The same estimates with standard errors that allow for a failed assumption, and what that changes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.models.glm import Fit
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.families import family_of
from reportgen.spec.keys import Cluster
from reportgen.table import Column

# Standard errors that differ by less leave the intervals standing. It takes less where a conclusion turns on it.
_MATERIAL, _DECISIVE = 1.25, 1.15
_FEWEST_CLUSTERS = 10
_FEW_ROWS = 0.3  # the leverage of a group of three
_NARROWING, _BLIND = 0.6, 0.02  # ratios of standard errors
_SANDWICH_ROWS = 100  # with fewer, a sandwich is too noisy, and one dispersion is estimated for all the rows


def robust(fit: Fit, kind: str = "HC3") -> Fit:
    return with_options(fit, {"std_errors": kind})


def clustered(fit: Fit, name: str, column: Column) -> Fit:
    problem = replace(fit.problem, table=fit.table.assign({name: column}))
    problem = replace(problem, candidate=replace(fit.candidate, cluster=name))
    return with_options(Fit(problem, fit.estimate), {"std_errors": Cluster(cluster=name)})


def for_dispersion(fit: Fit, sparse: bool) -> Fit:
    """Among many rows, or small counts, a few can make Pearson's statistic large, so the sandwich decides."""
    if fit.n < _SANDWICH_ROWS and not sparse and fit.family.name in ("poisson", "binomial"):
        return with_options(fit, {"family": f"quasi{fit.family.name}"})
    return robust(fit, "HC2")


def as_quoted(evidence: Evidence, corrected: Fit | None) -> Evidence:
    """The model's evidence, or that of a refit to the same table, with the kind of errors that `corrected` has."""
    if corrected is None:
        return evidence
    options, cluster = corrected.candidate.options, corrected.candidate.cluster
    if cluster and cluster != evidence.fit.candidate.cluster:
        fit = clustered(evidence.fit, cluster, corrected.table[cluster])
    else:
        fit = with_options(evidence.fit, {"family": options.family, "std_errors": options.std_errors})
    return Evidence(fit, evidence.dataset, evidence.spec)


def with_options(fit: Fit, changed: dict[str, Any]) -> Fit:
    options = fit.candidate.options.model_copy(update={**changed, "stepwise": None})  # the search is over
    candidate = replace(fit.candidate, options=options)
    family = family_of(candidate.options) if "family" in changed else fit.family
    estimate = replace(fit.estimate, family=family)
    return Fit(replace(fit.problem, candidate=candidate, family=family), estimate)


def consequences(evidence: Evidence, corrected: Fit) -> dict[str, Any]:
    """The range of the corrected errors over the model's own, and the terms that are clear only without them."""
    fit, level = evidence.fit, 1 - evidence.spec.report.confidence
    ratios = corrected.coefficient_errors / fit.coefficient_errors
    ratios = ratios[np.isfinite(ratios) & (ratios > 1e-6) & ((fit.design.assign > 0) | ~evidence.terms.any())]
    if fit.design.penalties:  # a smooth is read from its band, and not from its coefficients
        rows = fit.design.matrix(fit.table.take(evidence.positions(evidence.sample)))
        ratios = np.append(ratios, np.quantile(corrected.contrast(rows)[1] / fit.contrast(rows)[1], [0.05, 0.95]))
    ends = [float(ratios.min()), float(ratios.max())] if len(ratios) else None
    # A term is tested together with all that contain it.
    columns, unclear = [set(term.columns) for term in fit.design.formula.terms], {}
    for place, label in enumerate(fit.edf):
        own = np.array([False, *(columns[place] <= other for other in columns)])[fit.design.assign] & fit.kept
        if own.any() and columns.index(columns[place]) == place:
            p_value = corrected.joint_test(own)[2]
            if fit.joint_test(own)[2] < level <= p_value:
                unclear[label] = p_value
    limit = _DECISIVE if unclear else _MATERIAL
    harmless = bool(ends and ends[0] > 1 / limit and ends[1] < limit)
    return {"ratios": ends, "unclear": {} if harmless else unclear, "harmless": harmless}


def chosen(evidence: Evidence) -> Fit | None:
    """The fit that the report's sentences should quote, where a failed check shows that its own errors are wrong.

    The checks that it answers get the fact `corrected`.
    """
    results = evidence.results
    failed = [code for code, result in results.items() if result.verdict == "failed"]
    fits = {code: fit for code in failed if (fit := results[code].corrected) and not results[code].facts["harmless"]}
    # Clustered errors allow for an uneven spread and for extra variation too, but nothing else allows for dependence.
    dependent = "serial_correlation" in failed and results["serial_correlation"].facts["narrow"]
    best = fits.get("serial_correlation") if dependent else next(iter(fits.values()), None)
    unsettled = not {"separation", "non_convergence"}.isdisjoint(failed)
    if best is None or unsettled or usual_errors_wanted(evidence) or not _is_dependable(evidence, best):
        return None
    for code in fits:
        results[code] = replace(results[code], facts={**results[code].facts, "corrected": True})
    return best


def usual_errors_wanted(evidence: Evidence) -> bool:
    """The author has chosen the errors, a marker expects the usual ones, or a table has room for only one kind."""
    spec, options = evidence.spec, evidence.fit.candidate.options
    chose = "std_errors" in options.model_fields_set or options.bootstrap or options.impute
    marked = spec.report.preset == "coursework" or spec.report.style == "apa"
    return bool(chose or marked or (spec.evaluation.side_by_side and (len(spec.models) > 1 or options.sweep)))


def _is_dependable(evidence: Evidence, corrected: Fit) -> bool:
    """A sandwich judges each estimate by its own rows or clusters, so with a few of those it can invent precision."""
    root, clusters = corrected.covariance.robust_root, corrected.problem.clusters
    if root is None:
        return True
    if not np.isfinite(root).all() or (clusters and clusters.count < _FEWEST_CLUSTERS):
        return False
    # The least ratio of its standard error to the usual one, over all combinations of the coefficients.
    least = np.linalg.svd(root, compute_uv=False).min() / np.sqrt(evidence.fit.dispersion * evidence.excess_dispersion)
    return bool(least >= (_NARROWING if evidence.leverage.max() > _FEW_ROWS else _BLIND))
