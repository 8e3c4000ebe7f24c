"""Where a model misses a pattern: the curves and the interaction that would take most from its residuals."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.formula import Name, Term, deparse
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CLEAR
from reportgen.models.glm.qr import row_squares
from reportgen.tails import normal_tails

_CURVED, _PAIRED = 30, 5  # how many of the strongest terms are looked at
_PRODUCT_COLUMNS = 30


def hidden_bend(evidence: Evidence, material: float) -> dict[str, object] | None:
    """The clearest curve in a single predictor. RESET misses one whose straight line is nearly flat.

    Each square gets a score test that uneven spread cannot mislead, with Bonferroni's allowance for their number.
    """
    fit, rows = evidence.fit, evidence.sample
    names = [
        node.name
        for term in fit.design.formula.terms
        if len(term.variables) == 1 and isinstance(node := term.variables[0], Name)
        if not fit.table[node.name].categorical
    ]
    if not names or evidence.tabulated or len(fit.design.formula.predictors) < 2 or len(rows) < 2 * fit.rank:
        return None
    positions = evidence.positions(rows)
    squares = np.column_stack([_standard(fit.table[name].values[positions]) ** 2 for name in names])
    if (root := evidence.root_weights(positions)) is not None:
        squares *= root[:, None]
    basis, residual = evidence.sample_basis, evidence.residual[rows]
    left = squares - basis @ (basis.T @ squares)
    lengths, along = row_squares(left.T), residual @ left
    shares = along**2 / (lengths * (residual @ residual))
    scores = np.abs(along) / np.sqrt(residual**2 @ left**2)
    scores = np.where((lengths > 1e-12 * row_squares(squares.T)) & (shares >= material), scores, 0)
    best = int(np.argmax(scores))
    p_value = normal_tails(scores[best]) * len(names)
    return {"column": names[best], "share": float(shares[best]), "p_value": p_value} if p_value < CLEAR else None


def bent_columns(evidence: Evidence) -> list[str]:
    """The numeric predictors, starting with the one in which a freer curve would gain most."""
    fit, gains = evidence.fit, {}
    for term in _strongest(evidence)[:_CURVED]:
        name = term.columns[0]
        if fit.table[name].kind != "number" or deparse(term.variables[0]) in fit.design.levels:
            continue
        values = fit.table[name].values[evidence.positions(evidence.sample)]
        distinct, ranks = np.unique(values, return_inverse=True)
        if len(distinct) > 2:
            # Powers of the ranks follow a bend wherever the rows are, however skewed the values.
            powers = _standard(ranks.astype(float))[:, None] ** np.arange(1, 5)
            gains[name] = max(_gain(evidence, powers), _gain(evidence, _standard(values)[:, None] ** 2))
    return sorted(gains, key=lambda name: -gains[name])


def missed_interaction(evidence: Evidence) -> dict[str, str] | None:
    """The two strong predictors whose product would gain most, each with the text that it takes in that product."""
    fit = evidence.fit
    present = [set(term.columns) for term in fit.design.formula.terms]
    plain = [term for term in _strongest(evidence) if not term.label.startswith("s(")][:_PAIRED]
    matrix, sides = evidence.unweighted(evidence.sample), []
    for term in sorted(plain, key=fit.design.formula.terms.index):
        name, own = term.columns[0], _own(evidence, term)
        sides.append((name, term.label, matrix[:, own]))
        if term.label in fit.design.levels and fit.table[name].kind == "number" and own.sum() > 1:
            # A trend across numbered levels costs one coefficient, which even a small table can spare.
            sides.append((name, deparse(Name(name)), fit.table[name].values[evidence.positions(evidence.sample), None]))
    best, best_gain = None, 0.0
    for (first, first_text, left), (second, second_text, right) in combinations(sides, 2):
        crossed = any({first, second} <= columns for columns in present)
        if crossed or left.shape[1] * right.shape[1] > _PRODUCT_COLUMNS:
            continue
        products = np.column_stack([_standard(a) * _standard(b) for a in left.T for b in right.T])
        if (gain := _gain(evidence, products)) > best_gain:
            best, best_gain = {first: first_text, second: second_text}, gain
    return best


def _own(evidence: Evidence, term: Term) -> Bools:
    return np.asarray(evidence.terms == evidence.fit.design.formula.terms.index(term) + 1)


def _strongest(evidence: Evidence) -> list[Term]:
    """The terms of one column, by how much their part of the fit varies."""
    matrix, coefficients = evidence.unweighted(evidence.sample), evidence.fit.coefficients[evidence.fit.kept]
    spreads = {
        term: float(np.std(matrix[:, own] @ coefficients[own]))
        for term in evidence.fit.design.formula.terms
        if len(term.columns) == 1 and (own := _own(evidence, term)).any()
    }
    return sorted(spreads, key=lambda term: -spreads[term])


def _gain(evidence: Evidence, columns: Floats) -> float:
    """The score statistic for adding these columns (sampled rows × any number), less 2 for each that is new."""
    basis, residual = evidence.sample_basis, evidence.residual[evidence.sample]
    if (root := evidence.root_weights(evidence.positions(evidence.sample))) is not None:
        columns = columns * root[:, None]
    directions, lengths, _ = np.linalg.svd(columns - basis @ (basis.T @ columns), full_matrices=False)
    along = directions[:, lengths > 1e-7 * np.sqrt(row_squares(columns.T).max())].T @ residual
    excess = 1.0 if evidence.few else evidence.excess_dispersion  # on few rows it may be the very misfit sought
    return float(along @ along / (evidence.fit.dispersion * excess) - 2 * len(along))


def _standard(values: Floats) -> Floats:
    centred: Floats = values - values.mean()
    return centred / (centred.std() or 1.0)
