"""What the residual plots draw. Scatters keep the extreme rows; densities, trends and Q-Q plots use a fair sample."""

from __future__ import annotations

from math import inf
from typing import Literal

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Ints
from reportgen.histograms import histogram
from reportgen.models.glm.checks.evidence import FULL_LEVERAGE, Evidence, largest
from reportgen.models.glm.checks.influential_rows import cooks_limit
from reportgen.models.glm.checks.quantile_residuals import BOUNDS, quantile_residuals
from reportgen.models.glm.checks.serial_correlation import time_column
from reportgen.models.glm.checks.trends import density, trend
from reportgen.quantiles import normal_quantiles
from reportgen.results.common import Curve
from reportgen.results.diagnostics import Envelope, ResidualSample, ResidualViews, Succession
from reportgen.results.exploration import Histogram
from reportgen.sampling import even_rows, sample_rows
from reportgen.tails import critical, normal_density

_Kind = Literal["plain", "weighted", "quantile", "deviance"]
_DRAWN_ROWS, _RANKED_ROWS, _TAIL_ROWS = 2_000, 10_000, 300
_LABELLED = 3  # as in R
_BINS, _BINNED_ROWS = 40, 100_000


def residual_views(evidence: Evidence, binned_by: Floats | None = None) -> ResidualViews | None:
    """Residuals are binned by the fitted values, unless `binned_by` gives each row another score."""
    if not evidence.testable or evidence.n < 3:
        return None
    fit, kind = evidence.fit, _kind(evidence)
    fair = sample_rows(evidence.n, size=_DRAWN_ROWS)
    fitted = fit.fitted[evidence.used]
    shown = sample_rows(evidence.n, evidence.residual, fitted, evidence.leverage, evidence.cooks_distance)
    # One draw serves both samples, so that a row has the same residual in every panel.
    ranked = sample_rows(evidence.n, size=_RANKED_ROWS)  # the Q-Q plot is read at its ends, so it takes more rows
    both = np.union1d(np.union1d(fair, shown), ranked)
    residuals, scores = _residuals(evidence, kind, both)
    at_fair, at_shown = np.searchsorted(both, fair), np.searchsorted(both, shown)
    values, standard, ranked_scores = residuals[at_fair], scores[at_fair], scores[np.searchsorted(both, ranked)]
    if not np.ptp(values) > 0 or not np.isfinite(standard).any():
        return None
    counts = histogram(values)
    centre, spread = (0.0, 1.0) if kind == "quantile" else (values.mean(), values.std(ddof=1))
    estimate = density(values, min(counts.edges[0], centre - 3 * spread), max(counts.edges[-1], centre + 3 * spread))
    return ResidualViews(
        kind=kind,
        rows=evidence.n,
        yes_or_no=evidence.yes_or_no,
        sample=_sample(evidence, shown, residuals[at_shown], scores[at_shown]),
        histogram=Histogram(counts.edges, counts.heights / (len(values) * np.diff(counts.edges))),
        density=estimate,
        normal=Curve(estimate.x, normal_density((estimate.x - centre) / spread) / spread),
        trend=trend(fitted[fair], values),
        spread=trend(fitted[fair], np.sqrt(np.abs(standard))),
        quantiles=_quantiles(ranked_scores),
        quantile_names=_quantile_names(evidence, ranked, ranked_scores),
        binned=_binned(evidence, binned_by) if fit.family.counts or fit.family.quasi else None,
        sequence=_sequence(evidence, shown, residuals[at_shown]),
        cooks_limit=cooks_limit(evidence),
        cooks_contour=_cooks_contour(evidence),
    )


def _kind(evidence: Evidence) -> _Kind:
    fit = evidence.fit
    if fit.family.name == "gaussian":
        return "plain" if fit.weights is None else "weighted"
    return "quantile" if fit.family.name in BOUNDS else "deviance"


def _residuals(evidence: Evidence, kind: _Kind, rows: Ints) -> tuple[Floats, Floats]:
    """The residuals that suit the family, and the same on the scale of a standard normal."""
    fit, positions = evidence.fit, evidence.positions(rows)
    if kind == "quantile":
        values = quantile_residuals(fit, positions)
        return values, values
    if kind == "deviance":
        values, leverage = fit.residuals("deviance")[positions], evidence.leverage[rows]
        return values, np.where(leverage > FULL_LEVERAGE, np.nan, values / np.sqrt(fit.dispersion * (1 - leverage)))
    return evidence.residual[rows], evidence.standardized[rows]


def _sample(evidence: Evidence, rows: Ints, residuals: Floats, scores: Floats) -> ResidualSample:
    positions = evidence.positions(rows)
    numbers = evidence.fit.table.rows[positions]
    result = evidence.results.get("influential_rows")
    influential = np.isin(numbers, [row.row for row in result.stored.get("influential_rows", ())] if result else [])
    extremes = (np.abs(residuals), np.abs(scores), np.abs(evidence.standardized[rows]), evidence.cooks_distance[rows])
    named = np.concatenate([np.flatnonzero(influential), *(largest(values, _LABELLED) for values in extremes)])
    return ResidualSample(
        rows=numbers,
        fitted=evidence.fit.fitted[positions],
        residual=residuals,
        score=scores,
        standardized=evidence.standardized[rows],
        leverage=evidence.leverage[rows],
        cooks_distance=evidence.cooks_distance[rows],
        influential=influential,
        names={int(place): evidence.row_name(rows[place]) for place in named},
    )


def _quantile_names(evidence: Evidence, rows: Ints, scores: Floats) -> dict[int, str]:
    """The most extreme rows, by their place among the sorted scores."""
    order = np.argsort(scores, kind="stable")[_thinned(int(np.isfinite(scores).sum()))]  # NaN comes last
    return {int(place): evidence.row_name(rows[order[place]]) for place in largest(np.abs(scores[order]), _LABELLED)}


def _quantiles(scores: Floats) -> Envelope:
    """Sorted scores against normal quantiles, with the pointwise 95% range of each order statistic."""
    ordered = np.sort(scores[np.isfinite(scores)])
    n = len(ordered)
    expected = normal_quantiles(n)
    knots = np.unique(np.searchsorted(expected, np.linspace(expected[0], expected[-1], 40)).clip(max=n - 1))
    low, high = (
        np.interp(expected, expected[knots], special.ndtri(special.betaincinv(knots + 1, n - knots, share)))
        for share in (0.025, 0.975)
    )
    drawn = _thinned(n)
    return Envelope(expected[drawn], ordered[drawn], low=low[drawn], high=high[drawn])


def _thinned(n: int) -> Ints:
    """The places of both tails, and of some of the crowded middle."""
    if n <= _DRAWN_ROWS:
        return np.arange(n)
    middle = _TAIL_ROWS + even_rows(n - 2 * _TAIL_ROWS, _DRAWN_ROWS - 2 * _TAIL_ROWS)
    return np.concatenate([np.arange(_TAIL_ROWS), middle, np.arange(n - _TAIL_ROWS, n)])


def _binned(evidence: Evidence, by: Floats | None) -> Envelope:
    """Gelman and Hill's binned residuals, with the range that the family's variance allows each mean."""
    fit, positions = evidence.fit, evidence.positions(sample_rows(evidence.n, size=_BINNED_ROWS))
    fitted = fit.fitted[positions]
    weights = np.ones(len(fitted)) if fit.weights is None else fit.weights[positions]
    count = int(np.clip(np.sqrt(evidence.trials or len(fitted)), 2, _BINS))
    scores = fitted if by is None else by[positions]
    edges = np.quantile(scores, np.arange(1, count) / count, method="lower") * (1 + 1e-9)
    bins = np.searchsorted(edges, scores)
    filled = np.bincount(bins) > 0

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(bins, weights * values)[filled] / np.bincount(bins, weights)[filled])

    half = critical(0.95, inf) * np.sqrt(
        fit.dispersion * mean(fit.family.variance(fitted)) / np.bincount(bins, weights)[filled]
    )
    order = np.argsort(mean(fitted), kind="stable")
    return Envelope(
        mean(fitted)[order], mean(fit.response[positions] - fitted)[order], low=-half[order], high=half[order]
    )


def _sequence(evidence: Evidence, rows: Ints, residuals: Floats) -> Succession:
    table, positions = evidence.fit.table, evidence.positions(rows)
    dependence = evidence.results.get("serial_correlation")
    time = (dependence and dependence.facts.get("time")) or time_column(evidence)
    if time is None or table[time].categorical:
        return Succession(table.rows[positions].astype(float), residuals)
    return Succession(table[time].values[positions], residuals, time, table[time].kind == "date")


def _cooks_contour(evidence: Evidence) -> Curve:
    top = min(float(evidence.leverage.max()), 0.99)
    leverage = np.linspace(top / 60, top, 60)
    parameters = evidence.n - evidence.fit.df_residual
    return Curve(leverage, np.sqrt(cooks_limit(evidence) * parameters * (1 - leverage) / leverage))
