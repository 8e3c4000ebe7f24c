"""Do small counts occur as often as the family expects? A spike of zeros can leave the dispersion as it should be."""

from __future__ import annotations

import numpy as np

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.quantile_residuals import chance_up_to
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.tails import chi_squared_tail

_OWN_CELLS, _FEWEST_CELLS = 6, 4  # counts from 0 that are tallied one by one; the larger ones share a cell
_EXPECTED = 5  # in each cell
_MATERIAL = 0.1  # the share of the rows that are in another cell than expected


def check(evidence: Evidence) -> CheckResult | None:
    """Pearson's test of the tally. It makes no allowance for the fitted coefficients, and so is cautious."""
    fit, dispersion = evidence.fit, evidence.results.get("overdispersion")
    shares = fit.family.name == "binomial" and evidence.trials and not evidence.yes_or_no
    countable = shares or (fit.family.name in ("poisson", "negative_binomial") and fit.weights is None)
    if not countable or not evidence.testable:
        return None
    rows = evidence.positions(evidence.sample)
    trials = np.ones(len(rows)) if fit.weights is None else fit.weights[rows]
    y = np.round(fit.response[rows] * trials)
    under = dispersion and dispersion.facts.get("under") and fit.family.name != "negative_binomial"
    if dispersion and (dispersion.raised or under) and y.min() == 0:
        return None  # counts that vary too much or too little have been reported so, unless their zeros were cut off
    up_to = np.array([chance_up_to(fit, count, fit.fitted[rows], trials).sum() for count in range(_OWN_CELLS)])
    ends = np.flatnonzero(np.minimum(np.diff(up_to, prepend=0), len(y) - up_to) >= _EXPECTED)
    if len(ends) + 1 < _FEWEST_CELLS or not np.array_equal(ends, np.arange(len(ends))):
        return None
    expected = np.diff(up_to[ends], prepend=0, append=len(y))
    seen = np.bincount(np.minimum(y, len(ends)).astype(int), minlength=len(expected))
    parts = (seen - expected) ** 2 / expected
    statistic, worst = float(parts.sum()), np.union1d(0, np.argmax(parts[:-1])).tolist()
    facts = {"statistic": statistic, "df": len(ends), "p_value": chi_squared_tail(statistic, len(ends))}
    # Zeros are always named, since they are what a reader asks about.
    tally = [[count, int(seen[count]), round(expected[count])] for count in worst]
    material = np.abs(seen - expected).sum() / 2 >= _MATERIAL * len(y)
    verdict = judge(facts["p_value"], material=bool(material), few=False)
    return CheckResult(verdict, {**facts, "tally": tally, "sampled": len(y) if len(y) < evidence.n else None})
