"""A fit with no error at all, which usually means that a predictor was computed from the response."""

from __future__ import annotations

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult


def check(evidence: Evidence) -> CheckResult | None:
    separation = evidence.results.get("separation")
    # With no spare rows, or with separation, an exact fit has a better explanation.
    if evidence.fit.df_residual <= 0 or (separation and separation.verdict == "failed") or not evidence.exact:
        return None
    y = evidence.fit.response[evidence.used]
    return CheckResult("failed", {"constant": bool(y.min() == y.max())}, "serious")
