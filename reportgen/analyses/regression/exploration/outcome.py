"""The response as one number per row, which is what the exploratory figures draw."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analyses.regression.exploration.describe import count_levels, level_codes
from reportgen.analyses.regression.offsets import exposure_of
from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.data.frequencies import frequencies
from reportgen.formula import Call, evaluate
from reportgen.results.model import BINOMIAL_FAMILIES, COUNT_FAMILIES
from reportgen.spec.choices import CLASS_FAMILIES
from reportgen.table import Table


@dataclass(frozen=True, eq=False)
class DrawnOutcome:
    kind: Literal["number", "binary", "share", "rate"]
    values: Floats  # NaN for a share of no trials
    event: str | None = None
    weights: Floats | None = None  # the cases or the exposure over which shares and rates are pooled


def modelled(outcome: DrawnOutcome, candidate: Candidate, table: Table, cases: Floats | None) -> DrawnOutcome:
    """The outcome that the model is about, which may be a rate, a condition or a share of cases."""
    response = candidate.formula.response
    if candidate.options.family not in BINOMIAL_FAMILIES:
        exposure = exposure_of(candidate, table) if outcome.kind == "number" else None
        if exposure is None:
            return outcome
        return DrawnOutcome("rate", outcome.values / exposure, weights=exposure * (1 if cases is None else cases))
    if isinstance(response, Call) and response.function != "cbind":
        column = evaluate(response, table)
        values = column.values == column.values.max() if column.coded else column.values
        outcome = replace(outcome, kind="number", values=values.astype(float), event=None)
    if outcome.kind == "number" and np.isin(outcome.values, (0, 1)).all():
        return replace(outcome, kind="binary", weights=cases)
    if cases is None:
        return outcome
    return replace(outcome, kind="binary" if outcome.kind == "binary" else "share", weights=cases)


def cases_of(dataset: Dataset) -> Floats | None:
    """How many cases each row stands for: its trials, its frequency, or the whole weight of a yes/no or a count."""
    candidate, table = dataset.candidates[0], dataset.table
    response, family = candidate.formula.response, candidate.options.family
    alike = all(other.weights == candidate.weights for other in dataset.candidates)
    if (counts := frequencies(candidate, table)) is not None and alike:
        return counts
    counts = None
    if isinstance(response, Call) and response.function == "cbind":
        successes, failures = (evaluate(node, table).values for node in response.args)
        counts = successes + failures
    # A rate that is weighted by its exposure is no count, and neither are its weights.
    countable = family in BINOMIAL_FAMILIES + CLASS_FAMILIES or (
        family in COUNT_FAMILIES and _whole(evaluate(response, table).values)
    )
    if countable and candidate.weights and alike:
        counts = table[candidate.weights].values * (1 if counts is None else counts)
    return counts if counts is not None and _whole(counts) and (counts != 1).any() else None


def events_of(dataset: Dataset, cases: Floats | None) -> int | None:
    candidate = dataset.candidates[0]
    if candidate.options.family not in BINOMIAL_FAMILIES:
        return None
    outcome = modelled(outcome_of(dataset), candidate, dataset.table, cases)
    if cases is not None:
        return round(np.nansum(outcome.values * cases))
    return round(outcome.values.sum()) if outcome.kind == "binary" else None


def _whole(values: Floats) -> bool:
    return bool(np.all(values == np.round(values)))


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
    if candidate.options.family in BINOMIAL_FAMILIES and np.isin(column.values, (0, 1)).all():
        return DrawnOutcome("binary", column.values, "1")
    return DrawnOutcome("number", column.values)
