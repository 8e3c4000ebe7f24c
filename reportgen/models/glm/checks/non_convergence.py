"""An iterative fit that had not settled when it stopped."""

from __future__ import annotations

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult
from reportgen.models.glm.negative_binomial import LARGEST_THETA


def check(evidence: Evidence) -> CheckResult | None:
    family = evidence.fit.family
    separation = evidence.results.get("separation")
    settled = evidence.fit.converged and not family.theta >= LARGEST_THETA
    if settled or (separation and separation.verdict == "failed"):
        return None  # separation is the cause, and has its own finding
    facts = {
        "link": family.safest_link if family.link_name != family.safest_link else None,
        # Where counts vary no more than Poisson ones, theta grows without end.
        "poisson": bool(family.theta > 100),
    }
    return CheckResult("failed", facts, "note" if facts["poisson"] else "serious")
