"""The checks on a model of classes: finite estimates, enough cases of each class, shape, and proportional odds."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import expit

from reportgen.arrays import Floats, Ints
from reportgen.data import Dataset
from reportgen.models.checks import Judgement, aliased, conclude, rows_lost
from reportgen.models.classes.curvature import curvature
from reportgen.models.classes.fit import ClassFit, wald_statistic
from reportgen.models.classes.likelihood import Baseline, Cumulative, maximize
from reportgen.models.classes.results import ClassDiagnostics
from reportgen.models.glm.checks.verdicts import judge
from reportgen.results.common import Finding
from reportgen.results.diagnostics import LEVEL, Statistic
from reportgen.spec.keys import Spec
from reportgen.tails import chi_squared_tail

_CASES_NEEDED = 5  # for each coefficient, and of each class
_MATERIAL = 0.05**2  # the statistic's excess for each case; many cases detect far less
_FEW_CASES = 50
_CLEAR = 2.0  # standard errors
# On fewer cases than this, Brant's test rejects sound models two to four times as often as it should.
_CASES_FOR_EACH_DF, _BEYOND_DOUBT = 30, 0.001


def diagnose(fit: ClassFit, dataset: Dataset, spec: Spec) -> tuple[ClassDiagnostics, tuple[Finding, ...]]:
    ordinal = isinstance(fit.likelihood, Cumulative) and fit.kept.sum() > 1
    found = brant(fit) if ordinal else ClassDiagnostics()
    results = {
        "separation": _separation(fit),
        "sparse_classes": _sparse(fit),
        "aliased": aliased(fit.design, fit.kept, len(fit.table)),
        "non_linearity": curvature(fit, dataset.definitions(spec), few=fit.likelihood.weights.sum() < _FEW_CASES),
        "non_proportional_odds": _proportional(fit, found) if ordinal else None,
        "rows_lost": rows_lost(dataset),
    }
    checks, findings = conclude(results, len(fit.table))
    return replace(found, checks=checks), findings


def _predictors(fit: ClassFit, names: list[str]) -> list[str]:
    return fit.design.predictors_in(np.isin(fit.design.names, names))


def _names(fit: ClassFit, columns: Ints) -> list[str]:
    return [fit.design.names[place] for place in np.flatnonzero(fit.kept)[columns]]


def _separation(fit: ClassFit) -> Judgement:
    infinite = fit.best.infinite & (fit.design.assign[fit.kept] > 0)
    terms = _names(fit, np.flatnonzero(infinite.any(axis=0)))
    each = [_predictors(fit, _names(fit, np.flatnonzero(own))) for own in infinite]
    facts: dict[str, object] = {"terms": terms, "columns": _predictors(fit, terms)}
    facts["by_outcome"] = dict(zip(fit.logits, each, strict=True))
    own_terms = (_names(fit, np.flatnonzero(own)) for own in infinite)
    facts["terms_by_outcome"] = dict(zip(fit.logits, own_terms, strict=True))
    return Judgement("failed" if terms else "passed", facts, "serious")


def _sparse(fit: ClassFit) -> Judgement:
    """A multinomial model spends coefficients on each class. An ordinal one shares its slopes among them."""
    counts, slopes = np.zeros(len(fit.classes.levels)), int((fit.design.assign[fit.kept] > 0).sum())
    counts[fit.seen] = fit.likelihood.counts
    rarest = int(counts.argmin())
    facts = {"short": "class", "rarest": fit.classes.levels[rarest], "cases": float(counts[rarest]), "slopes": slopes}
    if not isinstance(fit.likelihood, Cumulative):
        return Judgement("failed" if counts.min() < _CASES_NEEDED * max(slopes, 1) else "passed", facts)
    if (others := float(counts.sum() - counts.max())) < _CASES_NEEDED * slopes:
        return Judgement("failed", facts | {"short": "others", "cases": others})
    return Judgement("failed" if counts.min() < _CASES_NEEDED else "passed", facts | {"slopes": 0}, "note")


def brant(fit: ClassFit) -> ClassDiagnostics:
    """Wald tests that a logistic regression for each split of the classes has the same slopes (Brant, 1990).

    A split with hardly a case on one side is left out, and so is a slope that is not finite in some split.
    """
    whole = fit.likelihood
    x, w, below = whole.x, whole.weights, np.cumsum(whole.counts)[:-1]
    cuts = np.flatnonzero(np.minimum(below, w.sum() - below) >= max(2 * _CASES_NEEDED, 2 * x.shape[1]))
    fits = [maximize(Baseline(x, (whole.y > cut).astype(np.int64), w, whole.offset)) for cut in cuts]
    columns = np.flatnonzero(~np.any([one.infinite[0, 1:] for one in fits], axis=0)) + 1
    if len(fits) < 2 or not len(columns):
        return ClassDiagnostics()
    slopes = np.array([one.coefficients[0, columns] for one in fits])
    above = [expit(x @ one.coefficients[0] + whole.offset) for one in fits]
    # A row's residual in a split moves that split's slopes by these, (rows, slopes).
    pulls = [x @ one.root[0] @ one.root[0, columns].T for one in fits]

    def covariance(j: int, k: int) -> Floats:
        return np.asarray((pulls[j].T * (w * above[max(j, k)] * (1 - above[min(j, k)]))) @ pulls[k])

    blocks = np.block([[covariance(j, k) for k in range(len(fits))] for j in range(len(fits))])
    errors = np.sqrt(blocks.diagonal())
    sizes, directions = np.linalg.eigh(blocks / np.outer(errors, errors))
    if sizes.min() <= 0:  # the splits' curves cross so far that no distribution has them
        return ClassDiagnostics()
    root = (errors[:, None] * directions * np.sqrt(sizes)).reshape(*slopes.shape, -1)

    def test(own: slice | int) -> Statistic:
        statistic, df = wald_statistic(np.diff(slopes[:, own], axis=0), np.diff(root[:, own], axis=0))
        return Statistic(statistic, chi_squared_tail(statistic, df), df)

    names, splits = _names(fit, columns), [fit.levels[cut + 1] for cut in cuts]
    z = slopes / errors.reshape(slopes.shape)
    return ClassDiagnostics(
        reversing=tuple(name for name, own in zip(names, z.T, strict=True) if min(-own.min(), own.max()) > _CLEAR),
        proportional_odds=test(slice(None)),
        proportional_odds_by_coefficient={name: test(place) for place, name in enumerate(names)},
        slopes_by_split={
            split: dict(zip(names, row, strict=True)) for split, row in zip(splits, slopes.tolist(), strict=True)
        },
    )


def _proportional(fit: ClassFit, found: ClassDiagnostics) -> Judgement:
    test, each, cases = found.proportional_odds, found.proportional_odds_by_coefficient, fit.likelihood.weights.sum()
    if test is None:
        return Judgement("untested", {"test": None})
    # Sound terms can dilute the overall test, so a single coefficient counts too, after Bonferroni's correction.
    worst = min(each.values(), key=lambda own: own.p_value)
    p_value, decisive = min((test.p_value, test), (len(each) * worst.p_value, worst), key=lambda pair: pair[0])
    verdict = judge(p_value, material=decisive.statistic - decisive.df >= _MATERIAL * cases, few=cases < _FEW_CASES)
    if verdict == "failed" and cases < _CASES_FOR_EACH_DF * decisive.df and p_value > _BEYOND_DOUBT:
        verdict = "borderline"
    doubted = [name for name, own in each.items() if own.p_value < LEVEL / len(each)]
    columns = _predictors(fit, doubted)
    partial = len(each) < fit.kept.sum() - 1 or len(found.slopes_by_split) < len(fit.seen) - 1
    reverses = bool(columns) and set(columns) <= set(_predictors(fit, list(found.reversing)))
    facts = {"reverses": reverses, "test": test, "p_value": p_value, "columns": columns, "partial": partial}
    return Judgement(verdict, facts | {"by_term": p_value < min(LEVEL, test.p_value)})
