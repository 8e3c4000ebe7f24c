"""The numbers that a model takes as straight lines, whose squares its check of shape tries."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.formula import Design, names_in, parse
from reportgen.sampling import sample_rows


def straight_lines(design: Design, assign: Ints, x: Floats, derive: Mapping[str, str]) -> dict[str, int]:
    """Each with its place among the columns of `x`, whose terms `assign` numbers. A derived square makes a curve."""
    terms, predictors = design.formula.terms, design.formula.predictors
    rows = sample_rows(len(x))
    sources = {name: set(names_in(parse(text))) for name, text in derive.items() if name in predictors}
    tied = {one for name, own in sources.items() if own <= set(predictors) - {name} for one in (name, *own)}
    lines = {}
    for name in (name for name in predictors if name not in tied):
        own = np.flatnonzero([number > 0 and terms[number - 1].columns == (name,) for number in assign])
        if len(own) == 1 and len(np.unique(x[rows, own[0]])) > 2:
            lines[name] = int(own[0])
    return lines
