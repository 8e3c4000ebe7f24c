"""A mixed model as results: its variance components, its measures of fit, and the layout of R's `summary`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from math import inf, isinf, log, nan, pi

import numpy as np
from scipy import sparse

from reportgen import tails
from reportgen.models.glm.printout import tables
from reportgen.models.glm.printout.numbers import column
from reportgen.models.kind import described
from reportgen.models.mixed.fit import SINGULAR, MixedFit
from reportgen.models.mixed.results import GroupEffects, MixedResult, MixedStatistics, RandomEffect
from reportgen.results.model import Coefficient, CoefficientWithDf, RCall
from reportgen.sampling import even_rows
from reportgen.spec.keys import Spec

_DRAWN_GROUPS = 100
_DECIMALS = 8  # of a share of variance, so that none is zero and not rounding error
_PREDICT = 'predict(fit, rows, type = "response", allow.new.levels = TRUE)'


def summarize(fit: MixedFit, spec: Spec, *, reported: bool) -> MixedResult:
    plain, confidence = fit.plain, spec.report.confidence
    call = RCall("lmerTest", "lmer", {"control": 'lmerControl("bobyqa")'}, predict=_PREDICT)
    if not plain.least_squares:  # R's default tolerance moves the standard errors by a percent or so
        options = {"family": plain.family.name, "control": 'glmerControl("bobyqa", tolPwrss = 1e-12)'}
        call = RCall("lme4", "glmer", options, predict=_PREDICT)
    result = MixedResult(
        **described(fit.candidate, plain.problem.left_side),
        kind="mixed",
        method="mixed effects",
        link=fit.link,
        scale=fit.scale,
        std_errors="classical",
        df_test=nan if isinf(fit.df_test) else fit.df_test,
        summary="",
        coefficients=tuple(_coefficients(fit, confidence)),
        fit=_statistics(fit),
        random=tuple(sorted(_components(fit, confidence), key=lambda row: -fit.groups[row.group])),
        r_call=call,
    )
    return replace(result, summary="\n".join(line.rstrip() for line in _lines(fit, result)))


def _coefficients(fit: MixedFit, confidence: float) -> Iterator[Coefficient]:
    for row, df in zip(fit.tidy(confidence), fit.contrast_df(np.eye(len(fit.kept))).tolist(), strict=True):
        margin, p_value = tails.critical(confidence, df) * row.std_error, tails.f_tail(row.statistic**2, 1, df)
        row = replace(row, p_value=p_value, conf_low=row.estimate - margin, conf_high=row.estimate + margin)
        own = df if row.std_error > 0 else nan
        yield CoefficientWithDf(*astuple(row), df=own) if fit.plain.least_squares else row


def _components(fit: MixedFit, confidence: float) -> Iterator[RandomEffect]:
    best, z, start = fit.best, fit.z, 0
    for grouping, sigma, modes in zip(z.groupings, best.conditional.sigmas, z.split(best.modes[:, None]), strict=True):
        basis, terms, labels = grouping.basis, grouping.terms, grouping.labels()
        covariance = best.dispersion * basis @ sigma @ basis.T
        negligible = SINGULAR**2 * best.dispersion * (basis**2).sum(axis=1)
        sds = np.sqrt(np.where(covariance.diagonal() > negligible, covariance.diagonal(), 0))
        for place, term in enumerate(terms):
            estimates = modes[:, :, 0] @ basis[place]
            shown = np.argsort(estimates)[even_rows(len(labels), _DRAWN_GROUPS)]
            rows = np.zeros((len(shown), len(best.modes)))
            rows[np.arange(len(shown))[:, None], start + shown[:, None] * len(terms) + range(len(terms))] = basis[place]
            errors = np.sqrt(best.dispersion * np.maximum(best.conditional.variances(sparse.csr_array(rows)), 0))
            margins = tails.critical(confidence, inf) * errors
            effects = GroupEffects(tuple(labels[i] for i in shown), estimates[shown], margins)
            earlier = [other for own, other in zip(*grouping.free, strict=True) if other < own == place]
            correlations = {terms[i]: tails.ratio(covariance[place, i], sds[place] * sds[i] or nan) for i in earlier}
            sd = float(sds[place])
            yield RandomEffect(grouping.name, term, sd, sd**2, correlations, tuple(grouping.columns), effects)
        start += grouping.size


def _statistics(fit: MixedFit) -> MixedStatistics:
    """R² and the ICC are Nakagawa, Johnson and Schielzeth's (2017), on the scale of the linear predictor."""
    plain, weights, offset = fit.plain, fit.likelihood.weights, fit.plain.problem.offset
    fixed = float(np.cov(fit.linear if offset is None else fit.linear - offset, aweights=weights))
    within = fit.best.dispersion * fit.n / weights.sum()
    if not plain.least_squares:
        within = pi**2 / 3 if plain.family.binary else log(1 + 1 / np.average(plain.response, weights=weights))
    variances = np.average(fit.group_variances(fit.z), axis=1, weights=weights)
    single = np.array([len(one.keys) == fit.n for one in fit.z.groupings])  # an effect for each row is residual
    between, within = float(variances[~single].sum()), float(within + variances[single].sum())
    total = fixed + between + within
    return MixedStatistics(
        n=fit.n,
        rank=plain.rank,
        df_residual=fit.df_residual,
        aic=fit.deviance + 2 * fit.df_model,
        bic=fit.deviance + log(fit.n) * fit.df_model,
        deviance=fit.deviance,
        null_deviance=nan,
        dispersion=fit.best.dispersion,
        sigma=fit.best.dispersion**0.5 if plain.least_squares else nan,
        log_likelihood=-fit.best.deviance / 2,
        groups=fit.groups,
        icc=round(between / (between + within), _DECIMALS),
        marginal_r_squared=round(fixed / total, _DECIMALS),
        conditional_r_squared=round((fixed + between) / total, _DECIMALS),
    )


def _lines(fit: MixedFit, result: MixedResult) -> list[str]:
    whole, family = result.fit, fit.plain.family
    weights = [f"Weights: {result.weights}"] if result.weights else []
    lines = [f"Formula: {result.formula}", "   Data: data", *weights, ""]
    if result.reml:
        lines.insert(0, "Linear mixed model fit by REML. t-tests use Satterthwaite's method ['lmerModLmerTest']")
        lines.append(f"REML criterion at convergence: {round(fit.best.deviance, 1):.7g}")
    else:
        title = "Generalized linear mixed model fit by maximum likelihood (Laplace Approximation) ['glmerMod']"
        sizes = [f"{value:.1f}" for value in (whole.aic, whole.bic, whole.log_likelihood, whole.deviance)]
        cells = (("AIC", "BIC", "logLik", "deviance", "df.resid"), (*sizes, str(whole.df_residual)))
        lines = [title, f" Family: {family.name}  ( {result.link} )", *lines]
        lines += [" ".join(cell.rjust(8) for cell in row) for row in cells]
    mu, used = family.inverse_link(fit.fitted_linear), fit.likelihood.weights > 0
    scaled = (fit.plain.response - mu) * np.sqrt(fit.likelihood.weights / family.variance(mu) / whole.dispersion)
    lines += ["", "Scaled residuals:", *tables.quartile_lines(scaled[used]), "", "Random effects:"]
    counts = "; ".join(f"{name}, {count}" for name, count in whole.groups.items())
    lines += [*_random_lines(result.random, whole.sigma), f"Number of obs: {whole.n}, groups:  {counts}", ""]
    rows = [row for row, kept in zip(result.coefficients, fit.kept, strict=True) if kept]
    lines += ["Fixed effects:", *tables.coefficient_lines(rows, "t" if result.reml else "z")]
    return [*lines, "boundary (singular) fit: see help('isSingular')"] if fit.singular else lines


def _random_lines(random: Sequence[RandomEffect], sigma: float) -> list[str]:
    rows = [("" if row.correlations else row.group, row.term, row.sd, [*row.correlations.values()]) for row in random]
    if sigma > 0:
        rows.append(("Residual", "", sigma, []))
    groups, terms, sds, correlations = zip(*rows, strict=True)
    columns = [
        ("Groups", *groups),
        ("Name", *terms),
        ("Variance", *column(np.square(sds), tables.DIGITS)),
        ("Std.Dev.", *column(sds, tables.DIGITS)),
    ]
    if any(correlations):
        width = 4 + any(value < 0 for own in correlations for value in own)
        cells = (" ".join(f"{value:{width}.2f}" for value in own).replace("nan", "NaN") for own in correlations)
        columns.append(("Corr", *cells))
    padded = ([cell.ljust(max(map(len, own))) for cell in own] for own in columns)
    return [" " + " ".join(row) for row in zip(*padded, strict=True)]
