"""Rows whose outcome the predictors fix exactly, so that some coefficients have no finite estimate.

Such rows end with fitted values at the edge of their range. Those are the suspects; a direction of the coefficients
that moves no other row, and every suspect only towards its outcome, is then sought by linear programming.
"""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult
from reportgen.models.glm.qr import block_rows, r_factor
from reportgen.sampling import sample_rows

_NEAR = 0.02  # on a million rows the iterations stop this far short of the edge
_PROGRAM_ROWS = 5_000
_ZERO = 1e-7


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    if not (fit.family.counts or fit.family.quasi) or fit.rank == 0:
        return None
    y, fitted = fit.response[evidence.used], fit.fitted[evidence.used]
    edge = (y == 0) | (y == 1) if fit.family.binary else y == 0
    suspects = edge & (np.abs(y - fitted) < _NEAR)
    facts = {"binary": fit.family.binary, "complete": False}
    rows, moving = 0, evidence.terms > 0
    if fit.family.binary and edge.all() and (suspects.all() or _divides(evidence, y == 1)):
        rows = evidence.n
    # Rows that alone determine a direction have leverages that add up to at least 1.
    elif suspects.any() and evidence.leverage[suspects].sum() > 0.9:
        rows, moving = _separated(evidence, suspects, np.where(y > 0, 1.0, -1.0))
    if rows == 0:
        return CheckResult("passed", facts) if fit.family.binary else None
    return CheckResult("failed", {**facts, "complete": rows == evidence.n, **_name(evidence, rows, moving)}, "serious")


def _divides(evidence: Evidence, events: Bools) -> bool:
    """Whether the fit itself puts every event above every other row. A smooth may do so and still be finite."""
    design, linear = evidence.fit.design, evidence.fit.linear[evidence.used]
    if design.penalties or design.formula.offsets or not design.formula.intercept or not evidence.terms.any():
        return False
    return bool(linear[~events].max(initial=-np.inf) < linear[events].min(initial=np.inf))


def _name(evidence: Evidence, rows: int, moving: Bools) -> dict[str, object]:
    design = evidence.fit.design
    involved = [design.formula.terms[number - 1] for number in np.unique(evidence.terms[moving]) if number]
    return {
        "rows": rows,
        "grouped": evidence.trials is not None,
        "terms": [name for name, moves in zip(evidence.names, moving, strict=True) if moves],
        "involved": [term.label for term in involved],
        "columns": design.predictors_in(np.flatnonzero(evidence.fit.kept)[moving]),
        "levels": bool(involved) and all(term.label in design.levels for term in involved),
    }


def _separated(evidence: Evidence, suspects: Bools, signs: Floats) -> tuple[int, Bools]:
    """How many rows are separated, and which coefficients run away with them."""
    # Unweighted, because the working weights of separated rows have all but vanished.
    scale = np.abs(evidence.unweighted(evidence.sample)).max(axis=0)
    scale[scale == 0] = 1
    free = _free_directions(evidence, np.flatnonzero(~suspects), scale)
    if not free.shape[1]:
        return 0, np.zeros(0, dtype=bool)
    rows = np.flatnonzero(suspects)
    blocks = (evidence.unweighted(part) / scale @ free * signs[part, None] for part in _parts(evidence, rows))
    moves = np.vstack([block[np.abs(block).max(axis=1) > _ZERO] for block in blocks])
    distinct = np.unique(np.round(moves, 10), axis=0)
    direction = _widest_direction(distinct[sample_rows(len(distinct), *distinct.T[:20], size=_PROGRAM_ROWS)])
    gains, coefficients = moves @ direction, np.abs(free @ direction)
    if np.any(gains < -1e-4):
        return 0, np.zeros(0, dtype=bool)
    return int(np.sum(gains > 1e-4)), coefficients > 1e-6 * coefficients.max()


def _parts(evidence: Evidence, rows: Ints) -> list[Ints]:
    size = block_rows(evidence.fit.rank)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _free_directions(evidence: Evidence, rows: Ints, scale: Floats) -> Floats:
    """Changes of the scaled coefficients that none of these rows feels, and no smooth's penalty resists."""
    fit = evidence.fit
    held = [np.zeros((1, fit.rank))]
    for penalty in fit.design.penalties:
        wide = np.zeros((len(penalty.matrix), len(fit.kept)))
        wide[:, penalty.columns] = penalty.matrix / np.abs(penalty.matrix).max()
        held.append(wide[:, fit.kept])
    held.extend(r_factor([evidence.unweighted(part)]) for part in _parts(evidence, rows))
    _, lengths, directions = np.linalg.svd(r_factor(held) / scale)
    return np.asarray(directions[lengths <= 1e-10 * lengths[0]].T)


def _widest_direction(moves: Floats) -> Floats:
    """The direction that moves no row backwards, and as many as it can forwards by at least 1."""
    from scipy import optimize, sparse

    count, width = moves.shape
    if not count:
        return np.zeros(width)
    # The unknowns are the direction, and for each row a credit of at most 1 that its move must cover.
    credit = np.arange(width + count) >= width
    covered = sparse.csr_array(sparse.hstack([sparse.csr_array(moves), -sparse.eye_array(count)]))
    bounds = optimize.Bounds(np.where(credit, 0, -np.inf), np.where(credit, 1, np.inf))
    solved = optimize.milp(-1.0 * credit, bounds=bounds, constraints=optimize.LinearConstraint(covered, lb=0))
    return np.zeros(width) if solved.x is None else np.asarray(solved.x[:width])
