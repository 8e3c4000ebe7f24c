"""Many rows dropped for missing values. Rows that a filter or a window leaves out were the author's choice."""

from __future__ import annotations

from reportgen.candidates import predictors_of
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult

_MANY, _MOST = 0.1, 0.5


def check(evidence: Evidence) -> CheckResult | None:
    summary = evidence.dataset.summary
    loss = next((loss for loss in summary.losses if loss.reason == "missing" and loss.rows), None)
    if loss is None or (share := loss.rows / (loss.rows + summary.rows_used)) < _MANY:
        return None
    column = max(loss.columns, key=loss.columns.__getitem__, default=None)
    predictors = predictors_of(evidence.dataset.candidates)
    facts = {
        "rows": loss.rows,
        "share": share,
        "column": column,
        "column_rows": loss.columns[column] if column else 0,
        "droppable": column in predictors and len(predictors) > 1,
    }
    return CheckResult("failed", facts, "serious" if share >= _MOST else "warning")
