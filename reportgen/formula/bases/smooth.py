"""The basis and the penalty of s(x): a thin plate regression spline (Wood, 2003) in one variable."""

from __future__ import annotations

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats
from reportgen.formula.arguments import within
from reportgen.formula.bases.piecewise import Piecewise
from reportgen.formula.learning import Basis, Depends, count_distinct, finite_values
from reportgen.formula.vectors import Misuse
from reportgen.table import Column

_KNOTS = 200
_SAMPLE = 50_000  # rows that place the knots and centre the columns
_DEFAULT_K = 10


def smooth(x: Column, /, *, k: int | None = None) -> Basis:
    """k - 1 columns that sum to zero over the fitted rows. The last is a straight line, which has no penalty."""
    values = finite_values(x)
    if k is not None:
        within("k", k, 3, limits.SPLINE_DF)
    distinct = count_distinct(values, k or _DEFAULT_K)
    k = k or max(min(_DEFAULT_K, distinct), 3)
    if distinct < k:
        remedy = f"Set k = {distinct} or less." if distinct >= 3 else "Use the column without s()."
        raise Misuse(f"needs at least {k} distinct values, and the fitted rows have {distinct}. {remedy}")
    sample = values if len(values) <= _SAMPLE else values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]
    knots = _knots(sample, values, k)
    weights, roughness = _leading_functions((knots - knots[0]) / np.ptp(knots), k)
    curves = _cubics(knots, weights)

    columns = curves(sample)
    curves.coefficients[:, 0] -= columns.mean(axis=0)[:, None]
    scales = 1 / np.maximum(columns.std(axis=0), 1e-12)
    penalty = np.c_[np.diag(np.sqrt(roughness)), np.zeros(k - 2)] * scales
    suffixes = tuple(f".{number}" for number in range(1, k))
    return Basis(curves.combine(np.diag(scales)), suffixes, Depends.ROWS, penalty / np.linalg.norm(penalty, 2))


def _knots(sample: Floats, values: Floats, k: int) -> Floats:
    """The distinct values, evenly thinned if there are many."""
    knots = np.unique(np.r_[sample, values.min(), values.max()])
    if len(knots) < k:
        knots = np.unique(values)
    most = max(_KNOTS, 2 * k)
    if len(knots) <= most:
        return knots
    # Each knot is the mean of an equal share of the values, so that together they weigh as the values do.
    totals = np.r_[0, np.cumsum(knots - knots[0])]
    shares = np.diff(np.interp(np.linspace(0, len(knots), most + 1), np.arange(len(totals)), totals))
    return np.asarray(knots[0] + shares * most / len(knots))


def _leading_functions(knots: Floats, k: int) -> tuple[Floats, Floats]:
    """Weights on |x - knot|^3 for the k - 2 smoothest curves, and how rough each is. Their penalty is diagonal."""
    sizes, vectors = np.linalg.eigh(np.abs(knots[:, None] - knots) ** 3)
    leading = np.argsort(-np.abs(sizes))[:k]
    sizes, vectors = sizes[leading], vectors[:, leading]
    # Weights that are orthogonal to a line make the curve straight beyond the knots.
    natural = np.linalg.qr(vectors.T @ np.c_[np.ones(len(knots)), knots], mode="complete").Q[:, 2:]
    roughness, rotation = np.linalg.eigh(natural.T * sizes @ natural)
    weights = vectors @ natural @ rotation[:, ::-1]
    # An eigenvector's sign is arbitrary, and must not depend on the machine.
    return weights * np.where(weights[0] < 0, -1, 1), np.abs(roughness[::-1])


def _cubics(knots: Floats, weights: Floats) -> Piecewise:
    """The weighted sums of |x - knot|^3, then x itself, with the knots' range as the unit."""
    unit, centres = np.ptp(knots), (knots[1:] + knots[:-1]) / 2
    gap = (centres - knots[:, None]) / unit
    kernels = np.stack([gap**3, 3 * gap**2, 3 * gap, np.ones_like(gap)], axis=1) * np.sign(gap)[:, None]
    line = np.zeros((1, 4, len(centres)))
    line[0, 0], line[0, 1] = gap[0], 1
    coefficients = np.concatenate([np.tensordot(weights.T, kernels, 1), line])
    return Piecewise(knots[1:-1], centres, np.full(len(centres), unit), coefficients).linear_beyond(knots[0], knots[-1])
