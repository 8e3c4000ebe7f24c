"""The response as one number per row, which is what the exploratory figures draw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from reportgen.analyses.regression.exploration.describe import count_levels, level_codes
from reportgen.arrays import Floats
from reportgen.formula import Call, evaluate

if TYPE_CHECKING:
    from reportgen.data import Dataset


@dataclass(frozen=True, eq=False)
class DrawnOutcome:
    kind: Literal["number", "binary", "share"]
    values: Floats  # NaN for a share of no trials
    event: str | None = None


def outcome_of(dataset: Dataset) -> DrawnOutcome:
    name, candidate = dataset.summary.response, dataset.candidates[0]
    column, response = dataset.table[name], candidate.formula.response
    if isinstance(response, Call) and response.function == "cbind":
        successes, failures = (evaluate(node, dataset.table).values for node in response.args)
        with np.errstate(invalid="ignore"):
            return DrawnOutcome("share", successes / (successes + failures))
    if column.categorical:
        used = count_levels(name, column).levels
        codes, levels = level_codes(column)
        if len(used) <= 2:
            return DrawnOutcome("binary", (codes == levels.index(used[-1])).astype(float), used[-1])
        # A formula such as `I(grade == "A") ~ x` makes its own outcome from a column of many levels.
        values = evaluate(response, dataset.table).values
        return DrawnOutcome("binary" if values.max() <= 1 else "number", values.astype(float))
    if candidate.options.family in ("binomial", "quasibinomial") and np.all(
        (column.values == 0) | (column.values == 1)
    ):
        return DrawnOutcome("binary", column.values, "1")
    return DrawnOutcome("number", column.values)
