"""A response that piles up at a floor or a ceiling, through which a linear model then passes."""

from __future__ import annotations

import numpy as np

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult

_PILED, _BEYOND = 0.2, 0.01  # shares of the rows
_FEWEST_VALUES = 10  # a short scale has many rows at every value


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    if not fit.least_squares or fit.transform or not evidence.testable:
        return None
    if len(np.unique(fit.response[evidence.positions(evidence.sample)])) < _FEWEST_VALUES:
        return None
    y, fitted = fit.response[evidence.used], fit.fitted[evidence.used]
    for side, limit, passes in (("lowest", y.min(), np.less), ("highest", y.max(), np.greater)):
        share = float(np.mean(y == limit))
        if share >= _PILED and (beyond := int(passes(fitted, limit).sum())) >= max(2, _BEYOND * evidence.n):
            return CheckResult("failed", {"side": side, "limit": float(limit), "share": share, "beyond": beyond})
    return None
