"""What a check returns, and the one rule that turns a test into a verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isnan
from typing import TYPE_CHECKING, Any

from reportgen.models.checks import Judgement
from reportgen.results.diagnostics import LEVEL, Verdict

if TYPE_CHECKING:
    from reportgen.models.glm import Fit
    from reportgen.models.glm.checks.evidence import Evidence

# Several tests are made at once, so only the stricter level raises a warning.
DETECTED, CLEAR = LEVEL, 0.01
FEW_ROWS = 20


@dataclass(frozen=True)
class CheckResult(Judgement):
    stored: Mapping[str, Any] = field(default_factory=dict)  # fields of `Diagnostics`
    alternative: Evidence | None = None  # of the model fitted without the rows at fault
    corrected: Fit | None = None  # the same estimates, with standard errors that allow for the fault


def judge(p_value: float, *, material: bool, few: bool, handled: bool = False) -> Verdict:
    """Many rows detect any departure, so it must also be `material`; `few` rows detect almost none."""
    if isnan(p_value):
        return "too_few" if few else "untested"
    if p_value >= DETECTED:
        return "too_few" if few else "passed"
    if not material:
        return "slight"
    if handled:
        return "handled"
    return "failed" if p_value < CLEAR else "borderline"
