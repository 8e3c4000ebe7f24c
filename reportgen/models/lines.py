"""The numbers that a model takes as straight lines, whose squares its check of shape tries, and how they bend."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.formula import Design, names_in, parse
from reportgen.sampling import sample_rows

_CLEAR = 2.5  # standard errors
_EACH_SIDE = 0.2  # of the rows, that lie beyond the two places where a curve's slope is taken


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


def bend(x: Floats, slope: tuple[float, float], square: tuple[float, float], shared: float) -> str | None:
    """How a missed curve departs from its line: "peak", "trough", or as in "rise_low", which is steepest at low x.

    `slope` and `square` are an estimate and its standard error: the line's, and that of the part of x² that the model
    does not account for. `shared` is the coefficient of x in the part that it does.
    """
    if not abs(square[0]) > _CLEAR * square[1]:
        return None
    reach = 2 * np.quantile(x, [_EACH_SIDE, 1 - _EACH_SIDE]) - shared
    slopes = slope[0] + square[0] * reach
    low, high = np.sign(slopes) * (np.abs(slopes) > _CLEAR * np.hypot(slope[1], square[1] * reach))
    if low * high < 0:
        return "peak" if low > 0 else "trough"
    if not (way := low or high):
        return None
    return ("rise" if way > 0 else "fall") + ("_high" if way * square[0] > 0 else "_low")
