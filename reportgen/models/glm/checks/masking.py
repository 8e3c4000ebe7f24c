"""Small groups of rows that hide one another: each has a modest Cook's distance, because the others hold the fit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.models.glm.checks.evidence import Evidence, largest
from reportgen.models.glm.checks.verdicts import DETECTED
from reportgen.models.glm.qr import row_squares
from reportgen.models.shifts import interpreted
from reportgen.tails import f_tail

LARGEST_GROUP = 5
_ROWS_FOR_EACH = 5  # a group holds at most a fifth of the rows
_POOL, _STARTS = 15, 3  # rows taken from the top of each ranking: to search among, and to start from
_SHIFT = 2.0  # standard errors by which a group must move a coefficient
_SHIFT_EACH = 0.6  # and by which each further row must, to belong to it
_OUT_OF_LINE = 2.0  # the least studentized residual of a member, from the fit without the group
_UNLIKELY = 0.001


@dataclass(frozen=True, eq=False)
class _Group:
    members: list[int]  # places in the pool
    move: Floats  # of the coefficients of the orthonormal columns
    drop: float  # in the residual sum of squares
    mildest: float  # the smallest squared residual of a member from the fit without them all, over its variance factor


def masked_group(evidence: Evidence) -> Ints:
    """Two to five rows that are out of line with the rest and together move a coefficient far; else none."""
    fit, nothing = evidence.fit, np.zeros(0, dtype=int)
    slopes = interpreted(fit)[fit.kept]
    size = min(LARGEST_GROUP, int(fit.df_residual) // _ROWS_FOR_EACH + 1)
    # The search takes the fit to be linear in the rows, which is far from so for single yes-or-no outcomes.
    if size < 2 or evidence.yes_or_no or not slopes.any():
        return nothing
    rankings = (evidence.cooks_distance, evidence.leverage, np.abs(evidence.standardized))
    pool = np.unique(np.concatenate([largest(values, _POOL) for values in rankings]))
    starts = np.unique(np.concatenate([largest(values[pool], _STARTS) for values in rankings]))
    whitened = evidence.matrix(pool) @ fit.inverse_r_factor
    errors = fit.coefficient_errors[fit.kept] * np.sqrt(evidence.excess_dispersion)
    best, best_score = nothing, 0.0
    for start in starts:
        for group in _growing(whitened, evidence.residual[pool], int(start), size):
            shift = float(np.max(np.abs(fit.inverse_r_factor @ group.move / errors)[slopes]))
            score = shift - _SHIFT_EACH * len(group.members)
            if shift >= _SHIFT and score > best_score and _out_of_line(evidence, group, shift):
                best, best_score = pool[group.members], score
    return best if len(best) > 1 else nothing


def _growing(whitened: Floats, residual: Floats, start: int, size: int) -> Iterator[_Group]:
    """Leave out one row after another, each time the one that takes the fit farthest from where it began.

    `whitened` (rows × coefficients) holds rows of X R⁻¹. With H their cross-products and e their residuals,
    leaving out a set moves the fit by Z'(I − H)⁻¹e, and lowers the residual sum of squares by e'(I − H)⁻¹e.
    """
    hat = whitened @ whitened.T
    members = [start]
    while True:
        spare = np.eye(len(members)) - hat[np.ix_(members, members)]
        if np.linalg.eigvalsh(spare)[0] < 1e-6:
            return  # without these rows, some coefficient has no estimate
        inverse = np.linalg.inv(spare)
        deleted = inverse @ residual[members]
        move = deleted @ whitened[members]
        yield _Group(members, move, float(deleted @ residual[members]), float(np.min(deleted**2 / inverse.diagonal())))
        if len(members) == size:
            return
        directions = whitened + hat[:, members] @ inverse @ whitened[members]
        room = 1 - np.sum(directions * whitened, axis=1)
        steps = directions * ((residual + whitened @ move) / room)[:, None]
        distances = np.where(room > 1e-6, row_squares(move + steps), -1.0)
        distances[members] = -1.0
        if distances.max() < 0:
            return
        members = [*members, int(np.argmax(distances))]


def _out_of_line(evidence: Evidence, group: _Group, shift: float) -> bool:
    """By Bonferroni's test over all groups of its size, or by a plain test where each row is worth a standard error."""
    count = len(group.members)
    df = evidence.fit.df_residual - count
    variance = max(evidence.squares - group.drop, 1e-12 * evidence.squares) / df
    if not evidence.fit.family.free_dispersion:
        variance = max(variance, 1.0)
    if group.mildest < _OUT_OF_LINE**2 * variance:
        return False
    p_value = f_tail(group.drop / count / variance, count, df)
    if p_value * comb(evidence.n, count) < DETECTED:
        return True
    return not evidence.few and shift >= count and p_value < _UNLIKELY
