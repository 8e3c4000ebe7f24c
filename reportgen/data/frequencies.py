"""Weights that count cases in a table of frequencies. R's `lm` and `glm` take them as precisions instead."""

from __future__ import annotations

import re

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.formula import Name
from reportgen.results.model import COUNT_FAMILIES
from reportgen.table import Table

_NAME = re.compile(r"freq(uency|uencies|s)?|counts?|n|number|fw(eight)?", re.IGNORECASE)
_ROWS_EACH = 3  # for each value of the response; the means of groups, which do take precisions, seldom repeat


def frequencies(candidate: Candidate, table: Table) -> Floats | None:
    """The weights, where they are named as counts and the response is one side of a table."""
    family = candidate.options.family
    if not candidate.weights or family not in ("gaussian", *COUNT_FAMILIES) or not _NAME.fullmatch(candidate.weights):
        return None
    weights = table[candidate.weights].values
    filled = table[candidate.response].values[weights > 0]
    if family != "gaussian":  # a rate that is weighted by its exposure is no count
        counts = isinstance(candidate.formula.response, Name) and not (np.append(filled, weights) % 1).any()
        return weights if counts and weights.max() > 1 else None
    tabled = _ROWS_EACH * len(np.unique(filled)) <= len(filled) < weights.sum()
    return weights if tabled else None
