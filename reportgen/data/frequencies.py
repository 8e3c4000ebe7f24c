"""Weights that count cases in a table of frequencies. R's `lm` and `glm` take them as precisions instead."""

from __future__ import annotations

import re

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.formula import Name
from reportgen.results.model import COUNT_FAMILIES
from reportgen.table import Table

_FREQUENCY = re.compile(r"freq(uency|uencies|s)?|fw(eight)?", re.IGNORECASE)
_COUNT = re.compile(r"counts?|n|number", re.IGNORECASE)  # these also name the sizes of groups behind their means
_ROWS_EACH = 3  # for each value of the response


def frequencies(candidate: Candidate, table: Table) -> Floats | None:
    """The weights of a plain linear or count model with the usual errors, where its rows are the cells of a table."""
    options, name = candidate.options, candidate.weights
    plain = not (candidate.formula.groups or candidate.absorbed or candidate.instruments or options.bootstrap)
    if not (name and plain and options.std_errors == "classical"):
        return None
    weights = table[name].values
    if options.family in COUNT_FAMILIES and (_FREQUENCY.fullmatch(name) or _COUNT.fullmatch(name)):
        # A mean count, or a rate that is weighted by its exposure, is not whole.
        counts = isinstance(candidate.formula.response, Name) and not (table[candidate.response].values % 1).any()
        return weights if counts and not (weights % 1).any() and weights.max() > 1 else None
    if options.family == "gaussian" and _FREQUENCY.fullmatch(name):
        return weights if _is_a_table(candidate, table.take(np.flatnonzero(weights)), weights.sum()) else None
    return None


def _is_a_table(candidate: Candidate, cells: Table, cases: float) -> bool:
    """Whether the response is one side of it: its values repeat, and the same predictors occur with several."""
    sides = np.column_stack([np.zeros(len(cells)), *(cells[name].values for name in candidate.formula.predictors)])
    outcomes, patterns = len(np.unique(cells[candidate.response].values)), len(np.unique(sides, axis=0))
    return max(_ROWS_EACH * outcomes, 2 * patterns) <= len(cells) < cases
