"""Too little data for the size of the model: in rows, in the rarer outcome, or in clusters."""

from __future__ import annotations

import numpy as np

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult

_SPARE_ROWS, _DESIGNED_SPARE = 8, 5
_ROWS_EACH = 3
_EVENTS_EACH = 5
CLUSTERS = 15


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    size = round(evidence.n - fit.df_residual)  # a smooth counts for its effective degrees of freedom
    facts = {"rows": evidence.n, "coefficients": size, "reducible": size > 2, "split": evidence.n < _rows(evidence)}
    cases = _cases(evidence)
    spare = cases - fit.df_model
    # A small designed experiment is as large as it was meant to be, and its tests allow for that.
    planned = evidence.factors_only or evidence.spec.report.design == "experiment" or _balanced(evidence)
    designed = planned and fit.least_squares and spare >= _DESIGNED_SPARE
    if (spare < _SPARE_ROWS or cases < _ROWS_EACH * size) and not (designed and (evidence.few or _balanced(evidence))):
        short = "all" if fit.df_residual <= 0 else "rows"
        return CheckResult("failed", {**facts, "short": short}, "serious" if spare < 2 else "warning")
    if fit.family.binary and not fit.fractional:
        trials = np.ones(1) if fit.weights is None else fit.weights
        events = round(min(float(np.sum(trials * share)) for share in (fit.response, 1 - fit.response)))
        # Weights that are shares of a whole say nothing about the number of events.
        if events < _EVENTS_EACH * max(size - 1, 1) and np.array_equal(trials, np.round(trials)):
            return CheckResult("failed", {**facts, "short": "events", "events": events})
    if fit.candidate.cluster and fit.df_test + 1 < CLUSTERS:
        return CheckResult("failed", {**facts, "short": "clusters", "clusters": int(fit.df_test) + 1})
    return None


def _balanced(evidence: Evidence) -> bool:
    """In a Latin square or complete blocks, every row has the same leverage."""
    return bool(np.allclose(evidence.leverage, evidence.leverage[0]))


def _cases(evidence: Evidence) -> float:
    """Where the family fixes the variance, precision comes from the trials or the events, and not from the rows."""
    fit = evidence.fit
    if fit.family.name == "poisson":
        return max(float(fit.response[evidence.used].sum()), evidence.n)
    return evidence.trials if evidence.trials and not fit.family.quasi else evidence.n


def _rows(evidence: Evidence) -> int:
    """How many rows a refit on every set would have."""
    return len(evidence.dataset.table) - (len(evidence.fit.table) - evidence.n)
