"""Whether the logits are straight in each number: a score test of its square, which a refit must confirm."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.models.checks import Judgement
from reportgen.models.classes.fit import ClassFit
from reportgen.models.classes.likelihood import maximize
from reportgen.models.glm.checks.verdicts import judge
from reportgen.models.lines import straight_lines
from reportgen.results.diagnostics import LEVEL
from reportgen.tails import chi_squared_tail

_PREDICTORS = 20
_BENT = 0.005  # the statistic's excess for each case; many cases detect far less
_BEYOND_DOUBT = 20  # the same for each degree of freedom, that needs no refit to confirm it
_ROUNDING = 1e-8


def curvature(fit: ClassFit, derive: Mapping[str, str], few: bool) -> Judgement | None:
    """With Bonferroni's correction for the predictors that are tried."""
    whole = fit.likelihood
    lines = dict(list(straight_lines(fit.design, fit.design.assign[fit.kept], whole.x, derive).items())[:_PREDICTORS])
    if not lines or fit.best.infinite.any():
        return None
    numbers = whole.x[:, list(lines.values())]
    squares = np.square((numbers - numbers.mean(axis=0)) / numbers.std(axis=0))
    statistics, df = _score_tests(fit, squares)
    worst, cases = int(statistics.argmax()), float(whole.weights.sum())
    statistic = float(statistics[worst])
    # The score test rejects too often for a skewed predictor.
    refitted = len(lines) * chi_squared_tail(statistic, df) < LEVEL and statistic - df >= _BENT * cases
    if refitted:
        try:
            curved = maximize(replace(whole, x=np.column_stack([whole.x, squares[:, worst]])))
            statistic = 2 * (curved.value - fit.best.value)
        except InputError:
            refitted = False
    p_value, column = min(len(lines) * chi_squared_tail(statistic, df), 1.0), list(lines)[worst]
    test = {"statistic": statistic, "df": df, "p_value": p_value, "adjusted": len(lines) > 1}
    facts = {**test, "square": True, "column": column, "refitted": refitted}
    large = statistics - df >= max(_BENT * cases, _BEYOND_DOUBT * df)
    facts["curved"] = list(dict.fromkeys([column, *compress(lines, large)]))
    return Judgement(judge(p_value, material=statistic - df >= _BENT * cases, few=few), facts)


def _score_tests(fit: ClassFit, squares: Floats) -> tuple[Floats, int]:
    """Each column's statistic for joining the model alone, and their degrees of freedom."""
    whole, rank = fit.likelihood, fit.likelihood.x.shape[1]
    triangle = np.asarray(np.linalg.qr(whole.x / np.sqrt(len(whole.x)), mode="r"))  # so that units do not matter
    wider = replace(whole, x=np.column_stack([whole.x @ np.linalg.inv(triangle), squares]))
    maps = wider.start()[1]
    coefficients = np.pad(fit.best.coefficients @ triangle.T, ((0, 0), (0, squares.shape[1])))
    parameters = np.linalg.lstsq(maps.reshape(coefficients.size, -1), coefficients.ravel())[0]
    _, score, information = wider.derivatives(parameters)
    old = maps[:, :rank].any(axis=(0, 1))
    left = information - information[:, old] @ np.linalg.solve(information[np.ix_(old, old)], information[old])
    statistics = []
    for own in np.atleast_2d(maps[:, rank:].any(axis=0)):
        sizes, directions = np.linalg.eigh(left[np.ix_(own, own)])
        new = sizes > _ROUNDING * information.diagonal()[own].max()
        statistics.append(np.sum((score[own] @ directions[:, new]) ** 2 / sizes[new]))
    return np.array(statistics), int(maps[:, rank].any(axis=0).sum())
