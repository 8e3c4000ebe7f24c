"""Regression splines with the columns of R's bs() and ns()."""

from __future__ import annotations

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats
from reportgen.formula.arguments import within
from reportgen.formula.bases.piecewise import Piecewise
from reportgen.formula.functions.summaries import quantiles
from reportgen.formula.learning import Basis, Depends, finite_values, numbered
from reportgen.formula.vectors import Misuse
from reportgen.table import Column


def bs(
    x: Column,
    /,
    df: int | None = None,
    knots: Floats | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
) -> Basis:
    within("degree", degree, 1, limits.DEGREE)
    inner, ends, depends = _place_knots(x, df, degree + intercept, knots, boundary_knots)
    splines = _b_splines(inner, ends, degree, intercept)
    return Basis(splines, numbered(len(splines.coefficients)), depends, knots=_all_knots(inner, ends))


def ns(
    x: Column,
    /,
    df: int | None = None,
    knots: Floats | None = None,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
) -> Basis:
    inner, ends, depends = _place_knots(x, df, 1 + intercept, knots, boundary_knots)
    splines = _b_splines(inner, ends, 3, intercept)
    curvature = np.column_stack([splines.derivative(2, 0, ends[0]), splines.derivative(2, -1, ends[1])])
    # Only three splines bend at each end. Rounding noise in the others would choose among equivalent bases.
    curvature[np.abs(curvature) < 1e-12 * np.abs(curvature).max(axis=0)] = 0
    straight_at_ends = np.linalg.qr(curvature, mode="complete").Q[:, 2:]
    natural = splines.combine(straight_at_ends).linear_beyond(*ends)
    return Basis(natural, numbered(len(natural.coefficients)), depends, knots=_all_knots(inner, ends))


def _all_knots(inner: Floats, ends: Floats) -> tuple[float, ...]:
    return tuple(np.sort(np.r_[inner, ends]).tolist())


def _place_knots(
    x: Column, df: int | None, least_df: int, knots: Floats | None, boundary: Floats | None
) -> tuple[Floats, Floats, Depends]:
    """The inner knots and the two ends. Knots that are not given lie at quantiles of the rows between the ends."""
    if df is not None:
        within("df", df, 1, limits.SPLINE_DF)
    values = finite_values(x)
    ends = np.array([values.min(), values.max()]) if boundary is None else np.sort(boundary)
    if len(ends) != 2 or not 0 < ends[1] - ends[0] < np.inf:
        raise Misuse("needs values that vary, or two different Boundary.knots.")
    learns = boundary is None
    if knots is None:
        count = max((df or 0) - least_df, 0)
        inside = values if boundary is None else values[(values >= ends[0]) & (values <= ends[1])]
        if not len(inside):
            raise Misuse("has no rows between its Boundary.knots. Widen them.")
        knots, learns = quantiles(inside, np.linspace(0, 1, count + 2)[1:-1]), learns or count > 0
    if len(knots) > limits.SPLINE_DF or not np.isfinite(knots).all():
        raise Misuse(f"needs at most {limits.SPLINE_DF} knots, all finite.")
    # A given knot may lie beyond an end, as in a fold that lacks the extreme rows. As in R, a column is then aliased.
    return np.clip(knots, *ends), ends, Depends.ROWS if learns else Depends.NOTHING


def _b_splines(inner: Floats, ends: Floats, degree: int, intercept: bool) -> Piecewise:
    """The Cox-de Boor recursion, run once on polynomial coefficients in place of once for each row."""
    knots = np.sort(np.r_[np.repeat(ends, degree + 1), inner])
    starts = np.flatnonzero(np.diff(knots) > 0)
    centres, units = (knots[starts + 1] + knots[starts]) / 2, (knots[starts + 1] - knots[starts]) / 2
    splines = np.zeros((len(knots) - 1, degree + 1, len(starts)))
    splines[starts, 0, np.arange(len(starts))] = 1
    for order in range(1, degree + 1):
        widths = knots[order:] - knots[:-order]
        scaled = splines / np.where(widths > 0, widths, np.inf)[:, None, None]
        rising = scaled * (centres - knots[:-order, None, None])
        rising[:, 1:] += scaled[:, :-1] * units
        splines = rising[:-1] + (splines - rising)[1:]
    return Piecewise(knots[starts[1:]], centres, units, splines if intercept else splines[1:])
