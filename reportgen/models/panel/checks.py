"""The checks on absorbed factors, on instruments, and on the errors that the intervals assume."""

from __future__ import annotations

from dataclasses import asdict, replace
from math import inf, isnan

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.data import Dataset
from reportgen.models.checks import Judgement, aliased, conclude, rows_lost
from reportgen.models.glm.checks.too_few_rows import CLUSTERS
from reportgen.models.glm.checks.trends import trend
from reportgen.models.glm.checks.verdicts import FEW_ROWS, judge
from reportgen.models.glm.qr import column_norms, row_squares
from reportgen.models.influence import LEAST_SPARE, Influence
from reportgen.models.panel.fit import PanelFit, fit_panel
from reportgen.models.panel.least_squares import Errors
from reportgen.models.panel.results import PanelDiagnostics
from reportgen.models.panel.stages import Stages
from reportgen.results.common import Curve, Finding
from reportgen.sampling import sample_rows
from reportgen.spec.keys import Spec
from reportgen.tails import chi_squared_tail, f_tail

_STRONG = 10  # Staiger and Stock's rule for the first stage's F
_WIDER = 1.2  # standard errors that differ by less change few conclusions
_SPARE_ROWS = 8
_CARRYING = 2.5  # effective clusters


@np.errstate(divide="ignore", invalid="ignore")
def diagnose(fit: PanelFit, dataset: Dataset, spec: Spec) -> tuple[PanelDiagnostics, tuple[Finding, ...]]:
    core, stages = fit.core, fit.stages
    exact = core.df_residual > 0 and np.linalg.norm(core.residuals) <= 1e-12 * np.linalg.norm(core.y)
    testable = core.df_residual > 0 and not exact
    absorbed = ~fit.kept & bool(fit.absorber)
    absorbed[absorbed] = column_norms(fit.centred(core.x[:, absorbed])) <= 1e-10 * column_norms(core.x[:, absorbed])
    lost = aliased(fit.design, ~absorbed, fit.n)
    if set(fit.design.predictors_in(absorbed)) <= set(fit.levels):
        lost = None  # as in x * factor(year), where the main effect is meant to be absorbed
    results = {
        "perfect_fit": Judgement("failed", {"constant": not np.ptp(fit.problem.y)}, "serious") if exact else None,
        "too_few_rows": _too_few(fit),
        "absorbed_predictor": lost,
        "aliased": aliased(fit.design, fit.kept | absorbed, fit.n),
    }
    found = PanelDiagnostics()
    if stages and testable:
        robust = core.errors.kind != "classical"
        found = PanelDiagnostics(
            weak_instruments=min((one.test(stages.outside) for one in stages.first), key=lambda test: test.statistic),
            wu_hausman=stages.wu_hausman,
            sargan=stages.over_identification(robust=False),
            hansen=stages.over_identification(robust=True) if robust else None,
        )
        results |= {"weak_instruments": _weak(stages), "over_identification": _agreement(found, fit)}
    if testable:
        results["understated_errors"] = _understated(fit)
        weak = results.get("weak_instruments")
        if not (weak and weak.raised):  # no size is claimed then, for rows to sway
            results["influential_rows"] = _row_influence(fit).check(dataset, spec.report.confidence).judgement
        rows = sample_rows(fit.n, size=1500)
        fitted = (fit.linear if fit.weights is None else fit.linear[fit.weights > 0])[rows]
        if stages:  # the endogenous columns themselves go with the errors, so they would show a trend in a sound model
            left = (core.x[rows] - core.projected[rows]) @ core.solution.filled
            fitted = fitted - (left if fit.weights is None else left / np.sqrt(fit.weights[fit.weights > 0][rows]))
        found = replace(found, residuals=Curve(fitted, core.residuals[rows]), trend=trend(fitted, core.residuals[rows]))
    checks, findings = conclude(results | {"rows_lost": rows_lost(dataset)}, fit.n)
    return replace(found, checks=checks), findings


def _too_few(fit: PanelFit) -> Judgement | None:
    facts = {"rows": fit.n, "coefficients": fit.df_model, "reducible": True, "split": False}
    if fit.df_residual < max(_SPARE_ROWS, 2 * fit.kept.sum()):
        short = "all" if fit.df_residual <= 0 else "rows"
        return Judgement("failed", facts | {"short": short}, "serious" if fit.df_residual < 2 else "warning")
    if fit.problem.clusters and fit.problem.clusters.count < CLUSTERS:
        return Judgement("failed", facts | {"short": "clusters", "clusters": fit.problem.clusters.count})
    slopes = fit.design.assign[fit.kept] > 0
    if fit.problem.clusters and slopes.any():
        counts = _effective_count(fit.core.errors.totals(_influence(fit, slopes) ** 2))
        if counts.min() < _CARRYING:  # as with one treated state, whose residuals then cancel
            term = np.array(fit.design.names)[fit.kept][slopes][counts.argmin()]
            return Judgement("failed", facts | {"short": "carried", "term": str(term), "doubts_intervals": True})
    return None


def _influence(fit: PanelFit, slopes: Bools) -> Floats:
    """(rows, slopes): each row's weight in each slope."""
    influence: Floats = fit.core.whiten(fit.core.projected) @ fit.core.solution.inverse[slopes].T
    return influence


def _row_influence(fit: PanelFit) -> Influence[PanelFit]:
    """Of the absorbed factors, only the largest counts towards a row's leverage."""
    core, dfbetas = fit.core, np.zeros((fit.n, len(fit.kept)))
    leverage = row_squares(core.whiten(core.projected))
    if fit.absorber:
        codes, weights = fit.absorber.codes[0], fit.absorber.weights
        leverage += weights / np.bincount(codes, weights)[codes] - weights / weights.sum()
    errors = np.sqrt(core.dispersion) * column_norms(core.solution.inverse.T)
    pulls = core.residuals / np.fmax(1 - leverage, LEAST_SPARE)
    dfbetas[:, fit.kept] = _influence(fit, fit.kept[fit.kept]) * pulls[:, None] / errors
    return Influence(fit, dfbetas, fit_panel, lambda one: one.core.dispersion)


def _effective_count(shares: Floats) -> Floats:
    """For each slope, how many equal clusters its clusters are worth."""
    counts: Floats = shares.sum(axis=0) ** 2 / np.square(shares).sum(axis=0)
    return counts


def _weak(stages: Stages) -> Judgement:
    least = float(np.min(stages.conditional))
    weak = [name for value, name in sorted(zip(stages.conditional, stages.names, strict=True)) if value < _STRONG]
    facts = {"statistic": least, "several": len(stages.names) > 1, "terms": weak, "columns": list(stages.endogenous)}
    if not weak:
        return Judgement("untested" if isnan(least) else "passed", facts)
    return Judgement("failed", facts | {"withholds": True, "doubts_intervals": True}, "serious")


def _agreement(found: PanelDiagnostics, fit: PanelFit) -> Judgement | None:
    if (test := found.hansen or found.sargan) is None:
        return None
    within = bool(fit.absorber and not found.hansen)
    if within:  # R's n R² counts rows that the fixed effects have used up, and so rejects too often
        statistic = test.statistic * (fit.core.df_residual + int(fit.kept.sum()) - 1) / fit.n
        test = replace(test, statistic=statistic, p_value=chi_squared_tail(statistic, test.df))
    facts = asdict(test) | {"test": "Hansen" if found.hansen else "Sargan", "within": within}
    return Judgement(judge(test.p_value, material=True, few=fit.n < FEW_ROWS), facts, "serious")


def _understated(fit: PanelFit) -> Judgement | None:
    """The slopes' errors against those clustered on the largest absorbed factor, or else against robust ones.

    A variance from G clusters has about G - 1 degrees of freedom, or fewer if a few of them carry the slope.
    """
    core, slopes = fit.core, fit.design.assign[fit.kept] > 0
    grouped = fit.absorber is not None and CLUSTERS <= fit.absorber.sizes[0] < fit.n / 2
    if not slopes.any() or core.errors.clusters is not None or (core.errors.kind != "classical" and not grouped):
        return None
    units = Errors("cluster", fit.absorber.codes[0] if fit.absorber and grouped else None)
    influence = _influence(fit, slopes) / column_norms(core.covariance.root[slopes].T)
    counts = _effective_count(units.totals(influence**2))
    influence *= core.residuals[:, None]
    # Sums within a level lose nothing to its own effect, but single residuals do.
    ratios = np.square(units.totals(influence)).sum(axis=0) * (1 if grouped else fit.n / core.df_residual)
    chances = [f_tail(one, count, inf) * len(ratios) for one, count in zip(ratios, counts, strict=True)]
    chance, widening = float(np.where(ratios >= _WIDER**2, chances, 1).min()), float(np.sqrt(ratios.max()))
    verdict = judge(chance, material=True, few=core.df_residual < FEW_ROWS / 2 or widening >= 1.5)
    by = next(iter(fit.levels)) if grouped else None
    return Judgement(verdict, {"widening": widening, "by": by, "doubts_intervals": True})
