"""Weights that count cases in a table of frequencies. R's `lm` takes every weight as a precision instead."""

from __future__ import annotations

import re

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.table import Table

_NAME = re.compile(r"freq(uency|uencies|s)?|counts?|n|number|fw(eight)?", re.IGNORECASE)
_ROWS_EACH = 3  # for each value of the response; the means of groups, which do take precisions, seldom repeat


def frequencies(candidate: Candidate, table: Table) -> Floats | None:
    """The weights of a least-squares fit, where they are named as counts and the response is one side of a table."""
    if not candidate.weights or candidate.options.family != "gaussian" or not _NAME.fullmatch(candidate.weights):
        return None
    weights = table[candidate.weights].values
    filled = table[candidate.response].values[weights > 0]
    tabled = _ROWS_EACH * len(np.unique(filled)) <= len(filled) < weights.sum()
    return weights if tabled else None
