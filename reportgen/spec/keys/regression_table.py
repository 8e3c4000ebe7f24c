"""The keys of `regression_table`."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Probability, as_list, short

USUAL_STARS = [0.05, 0.01, 0.001]

_Terms = Annotated[list[str], short(as_list, list[str] | str)]


def _thresholds(given: Any) -> Any:
    switches = {"true": USUAL_STARS, "yes": USUAL_STARS, "false": [], "no": []}
    return switches.get(str(given).lower(), as_list(given))


class RegressionTable(Keys):
    stars: Annotated[list[Probability], Field(max_length=4), short(_thresholds, list[float] | bool)] | None = Field(
        default=None,
        description="The p-values below which to add a star. `true` means 0.05, 0.01 and 0.001, as in APA style.",
    )
    keep: _Terms = Field(default=[], description="The only columns, terms or coefficients to show, in this order.")
    drop: _Terms = Field(default=[], description="Columns, terms or coefficients to leave out.")
    indicate: Annotated[dict[str, _Terms] | list[str], short(as_list, dict[str, _Terms] | list[str] | str)] = Field(
        default=[], description="Terms to show only as a row of Yes and No: a list, or lists by their rows' labels."
    )
    standardized: bool = Field(default=False, description="Whether to show standardized coefficients.")
    ratios: bool = Field(default=False, description="Whether to show odds, rate or hazard ratios where they apply.")
    intervals: bool | None = Field(
        default=None, description="Whether to show intervals in place of standard errors. By default, with ratios."
    )
