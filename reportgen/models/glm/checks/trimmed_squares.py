"""A group of outliers so large that least squares goes to meet it. A fit to the better half of the rows shows it up.

That fit is least trimmed squares, by the concentration steps of Rousseeuw and Van Driessen (2006). Its starts are
fixed, so that the order of the rows cannot matter.
"""

from __future__ import annotations

from math import comb, log

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.models.glm.checks.evidence import Evidence, largest
from reportgen.models.glm.qr import row_squares
from reportgen.tails import critical, f_tail

_ROWS = range(20, 2001)  # among more, a second population is no longer a few rows to look up
_ROWS_EACH = 8  # for each coefficient
_STEPS, _CUTS = 10, 3
_LARGEST_SHARE = 0.3
_FAR = 4.0  # the least studentized residual of a member, from the fit without the group
_GAP = 1.6  # times the largest among the other rows; a long tail or a curve leaves no such gap
_ONE_SIDED = 0.6  # the mean sign of their residuals; far rows on both sides are more likely an uneven spread
_SEVERAL, _HELD = 4, 0.2  # rows, and their share of the squared residuals
_LEVEL = 0.01
_TIED = 0.25  # the share of rows with one value, which a trimmed fit would take for the only sound ones


def outlying_group(evidence: Evidence) -> Ints:
    """Two or more rows that lie far from the fit to the others; else none."""
    n, fit, nothing = evidence.n, evidence.fit, np.zeros(0, dtype=int)
    if not fit.least_squares or n not in _ROWS or n < _ROWS_EACH * fit.rank:
        return nothing
    response = fit.response[evidence.used]
    if np.unique(response, return_counts=True)[1].max() > _TIED * n:
        return nothing
    group = nothing if fit.design.penalties else _beyond_a_gap(evidence, response)
    group = group if len(group) else _glaring(evidence)
    return nothing if not len(group) or _is_a_tail(evidence, response, group) else np.sort(group)


def _glaring(evidence: Evidence) -> Ints:
    """Several outliers on one side, as holidays are, which together hold much of the residual variation."""
    df, standardized = evidence.fit.df_residual, evidence.standardized
    rows = np.flatnonzero(np.abs(standardized) > critical(1 - _LEVEL / evidence.n, df))
    held = float(np.sum(evidence.residual[rows] ** 2)) >= _HELD * evidence.squares
    return (
        rows if len(rows) >= _SEVERAL and held and abs(np.sign(standardized[rows]).mean()) >= _ONE_SIDED else rows[:0]
    )


def _beyond_a_gap(evidence: Evidence, response: Floats) -> Ints:
    n, basis, residual = evidence.n, evidence.sample_basis, evidence.residual
    trimmed = _trimmed_residuals(basis, residual, _starts(evidence, response))
    size = np.abs(trimmed)
    order = largest(size, int(_LARGEST_SHARE * n) + 1)
    gaps = 2 + largest(size[order[1:-1]] / size[order[2:]], _CUTS)
    counts = [count for count in gaps if abs(np.sign(trimmed[order[:count]]).mean()) >= _ONE_SIDED]
    surplus = {int(count): _surplus(basis, residual, order[:count]) for count in counts}
    best = max(surplus, key=surplus.__getitem__, default=0)
    return order[: best if surplus.get(best, 0) > 0 else 0]


def _is_a_tail(evidence: Evidence, response: Floats, group: Ints) -> bool:
    """Whether the rows are just the large values of a skewed response, which are ordinary on a log scale."""
    if response.min() < 0:
        return False
    logs, root = np.log(np.maximum(response, response[response > 0].min() / 2)), evidence.root_weights(evidence.used)
    logs = logs if root is None else logs * root
    basis = evidence.sample_basis
    return _surplus(basis, logs - basis @ (basis.T @ logs), group, apart=False) <= 0


def _starts(evidence: Evidence, response: Floats) -> list[Floats]:
    """Ways to rank the rows from the most ordinary: by their residuals, responses, predictors, and both."""
    values = np.column_stack([response, evidence.sample_matrix])
    off = np.abs(values - np.median(values, axis=0))
    spread = np.median(off, axis=0)
    off = off[:, spread > 0] / spread[spread > 0]
    return [np.abs(evidence.residual), off[:, 0], row_squares(off[:, 1:]), row_squares(off)]


def _trimmed_residuals(basis: Floats, residual: Floats, starts: list[Floats]) -> Floats:
    """Least squares is linear, so refitting its residuals leaves the same ones as refitting the response."""
    half = sum(basis.shape, 1) // 2
    fits: list[Floats] = []
    for size in starts:
        for _ in range(_STEPS):
            kept = size <= np.partition(size, half)[half]
            left = residual - basis @ np.linalg.lstsq(basis[kept], residual[kept], rcond=1e-8)[0]
            size = np.abs(left)
        fits.append(left)
    return min(fits, key=lambda left: float(np.sort(left**2)[:half].sum()))


def _surplus(basis: Floats, residual: Floats, group: Ints, apart: bool = True) -> float:
    """How far the evidence exceeds what it takes, as a log. It is 0 for a group that fails to stand `apart`."""
    (n, rank), count = basis.shape, len(group)
    others = ~np.isin(np.arange(n), group)
    information = basis[others].T @ basis[others]
    if np.linalg.eigvalsh(information)[0] < 1e-6:
        return 0.0  # without these rows, some coefficient has no estimate
    inverse = np.linalg.inv(information)
    left = residual - basis @ (inverse @ (basis[others].T @ residual[others]))
    leverage, squares = np.sum(basis @ inverse * basis, axis=1), float(left[others] @ left[others])
    studentized = np.abs(left) / np.sqrt(squares / (n - count - rank) * (1 + np.where(others, -leverage, leverage)))
    if not squares > 0 or (apart and studentized[group].min() < max(_FAR, _GAP * np.nanmax(studentized[others]))):
        return 0.0
    # Bonferroni's test, over all groups of this size.
    df = n - count - rank
    p_value = f_tail((float(residual @ residual) / squares - 1) * df / count, count, df)
    return log(_LEVEL) - log(max(p_value, 1e-300)) - log(comb(n, count))
