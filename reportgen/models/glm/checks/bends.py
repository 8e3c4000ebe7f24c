"""Where a model misses a pattern: the curves and the interaction that would take most from its residuals."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from math import inf

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.formula import Name, Term, deparse
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.qr import row_squares
from reportgen.models.shifts import is_straight
from reportgen.tails import f_tail, ratio

_CURVED, _PAIRED = 30, 5  # how many of the strongest terms are looked at
_PRODUCT_COLUMNS = 30
_OF_EXPLAINED = 0.2
_ROBUST_ROWS = 100  # on fewer, a robust score test has almost no power


@dataclass(frozen=True, eq=False)
class Added:
    share: float  # of the residual variation
    gain: float  # the score statistic, less 2 for each new column
    p_value: float
    step: Floats  # the first step towards the coefficients of the columns


def added(evidence: Evidence, columns: Floats) -> Added | None:
    """The score test of adding these columns (sampled rows × any number), which for least squares is the F test.

    On many rows the robust score test must agree, so that an uneven spread or clusters cannot pass for a pattern.
    """
    fit, basis, residual = evidence.fit, evidence.sample_basis, evidence.residual[evidence.sample]
    if (root := evidence.root_weights(evidence.positions(evidence.sample))) is not None:
        columns = columns * root[:, None]
    directions, lengths, turn = np.linalg.svd(columns - basis @ (basis.T @ columns), full_matrices=False)
    new = lengths > 1e-7 * np.sqrt(row_squares(columns.T).max())
    along, df, total = directions[:, new].T @ residual, int(new.sum()), float(residual @ residual)
    squares, spare = float(along @ along), fit.df_residual * len(residual) / evidence.n - df
    scale = max(total - squares, 0) / spare if spare >= 1 else 0.0
    if not df or not total or (fit.family.free_dispersion and spare < 1):
        return None
    if not fit.family.free_dispersion and (scale <= 1 or evidence.yes_or_no):
        scale, spare = 1.0, inf
    p_value = f_tail(ratio(squares / df, scale), df, spare)
    if robustly_tested(evidence):
        scores = directions[:, new] * residual[:, None]
        if cluster := fit.candidate.cluster:
            codes = np.unique(fit.table[cluster].values[evidence.positions(evidence.sample)], return_inverse=True)[1]
            scores = np.column_stack([np.bincount(codes, column) for column in scores.T])
        p_value = max(p_value, f_tail(float(along @ np.linalg.pinv(scores.T @ scores) @ along) / df, df, inf))
    excess = 1.0 if evidence.few else evidence.excess_dispersion  # on few rows it may be the very misfit sought
    gain = squares / (fit.dispersion * excess) - 2 * df
    share = evidence.deflated(squares / total, total, len(residual))
    return Added(share, gain, p_value, turn[new].T @ (along / lengths[new]))


def robustly_tested(evidence: Evidence) -> bool:
    return len(evidence.sample) >= _ROBUST_ROWS and not evidence.tabulated


def is_material(evidence: Evidence, share: float, large: float) -> bool:
    """Whether a share of the residual variation is `large`, or amounts to a fifth of what the model explains."""
    fit, squares = evidence.fit, evidence.squares / evidence.inflation(evidence.squares, evidence.n)
    return share >= large or share * squares >= _OF_EXPLAINED * (fit.fit_statistics.null_deviance - fit.deviance)


def curves(evidence: Evidence) -> dict[str, Added]:
    """Each numeric predictor's own curve, from the one that gains most: a natural spline with knots at its thirds."""
    fit, found = evidence.fit, {}
    for term in strongest(evidence)[:_CURVED]:
        name, own = term.columns[0], own_columns(evidence, term)
        if fit.table[name].kind != "number" or deparse(term.variables[0]) in fit.design.levels:
            continue
        raw = fit.table[name].values[evidence.positions(evidence.sample)]
        x = _standard(evidence.sample_matrix[:, own][:, 0] if is_straight(evidence.fit, name) else raw)
        if np.ptp(x) and (test := added(evidence, spline_columns(x))):
            found[name] = test
    return dict(sorted(found.items(), key=lambda item: -item[1].gain))


def spline_columns(x: Floats) -> Floats:
    """(rows, 2): what a natural spline with knots at the thirds adds to a line."""
    knots = np.quantile(x, np.linspace(0, 1, 4))
    if not np.diff(knots).all():
        knots = np.quantile(np.unique(x), np.linspace(0, 1, 4))
    cubes = np.maximum(x[:, None] - knots[:-1], 0) ** 3 / (knots[-1] - knots[:-1])
    return np.asarray(cubes[:, :-1] - cubes[:, -1:])


def crossed(fit: Fit, *names: str) -> bool:
    return any(set(names) <= set(term.columns) for term in fit.design.formula.terms)


def missed_interaction(evidence: Evidence) -> dict[str, str] | None:
    """The two strong predictors whose product would gain most, each with the text that it takes in that product."""
    fit = evidence.fit
    plain = [term for term in strongest(evidence) if not term.label.startswith("s(")][:_PAIRED]
    matrix, sides = evidence.sample_matrix, []
    for term in sorted(plain, key=fit.design.formula.terms.index):
        name, own = term.columns[0], own_columns(evidence, term)
        sides.append((name, term.label, matrix[:, own]))
        if term.label in fit.design.levels and fit.table[name].kind == "number" and own.sum() > 1:
            # A trend across numbered levels costs one coefficient, which even a small table can spare.
            sides.append((name, deparse(Name(name)), fit.table[name].values[evidence.positions(evidence.sample), None]))
    best, best_gain = None, 0.0
    for (first, first_text, left), (second, second_text, right) in combinations(sides, 2):
        if crossed(fit, first, second) or left.shape[1] * right.shape[1] > _PRODUCT_COLUMNS:
            continue
        products = np.column_stack([_standard(a) * _standard(b) for a in left.T for b in right.T])
        if (test := added(evidence, products)) and test.gain > best_gain:
            best, best_gain = {first: first_text, second: second_text}, test.gain
    return best


def own_columns(evidence: Evidence, term: Term) -> Bools:
    return np.asarray(evidence.terms == evidence.fit.design.formula.terms.index(term) + 1)


def strongest(evidence: Evidence) -> list[Term]:
    """The terms of one column, by how much their part of the fit varies."""
    matrix, coefficients = evidence.sample_matrix, evidence.fit.coefficients[evidence.fit.kept]
    spreads = {
        term: float(np.std(matrix[:, own] @ coefficients[own]))
        for term in evidence.fit.design.formula.terms
        if len(term.columns) == 1 and (own := own_columns(evidence, term)).any()
    }
    return sorted(spreads, key=lambda term: -spreads[term])


def _standard(values: Floats) -> Floats:
    centred: Floats = values - values.mean()
    return centred / (centred.std() or 1.0)
