"""Where a model misses a pattern: the one curve or interaction that would take most from its residuals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Ints
from reportgen.formula import Call, Name, Term, quote_name
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CLEAR, DETECTED
from reportgen.models.glm.qr import row_squares
from reportgen.tails import normal_tails

_CURVED, _PAIRED = 30, 5  # how many of the strongest terms are tried
_SMOOTH_VALUES = 15  # the distinct values that a smooth needs


@dataclass(frozen=True, eq=False)
class _Addition:
    facts: dict[str, object]
    columns: Floats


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
    if not names or len(fit.design.formula.predictors) < 2 or len(rows) < 2 * fit.rank:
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


def best_addition(evidence: Evidence) -> dict[str, object]:
    """Facts for the remedy: `replace` the terms `old` with `new`, or `add` the term `new`; None if nothing helps."""
    rows = evidence.sample
    matrix, residual = evidence.matrix(rows), evidence.residual[rows]
    coefficients = evidence.fit.coefficients[evidence.fit.kept]
    root = evidence.root_weights(evidence.positions(rows))
    weights = np.ones((len(rows), 1)) if root is None else root[:, None]
    parts = {
        term: _standard(matrix[:, own] @ coefficients[own] / weights[:, 0], scaled=False)
        for number, term in enumerate(evidence.fit.design.formula.terms, 1)
        if (own := evidence.terms == number).any() and len(term.columns) == 1
    }
    strongest = sorted(parts, key=lambda term: -float(parts[term] @ parts[term]))
    basis = evidence.sample_basis
    residual = residual - basis @ (basis.T @ residual)
    best: dict[str, object] = {"change": None, "column": None}
    best_gain = 0.0
    for addition in (*_curves(evidence, strongest[:_CURVED], rows), *_interactions(evidence, strongest, parts)):
        gain = _gain(addition.columns * weights, basis, residual)
        if gain > best_gain:
            best, best_gain = addition.facts, gain
    return best


def _curves(evidence: Evidence, terms: list[Term], rows: Ints) -> Iterator[_Addition]:
    for name in dict.fromkeys(term.columns[0] for term in terms):
        column = evidence.fit.table[name]
        own = [term for term in evidence.fit.design.formula.terms if tuple(term.columns) == (name,)]
        if column.categorical or any(term.label in evidence.fit.design.levels for term in own):
            continue
        values = column.values[evidence.positions(rows)]
        distinct, x, spelt = np.unique(_standard(values)), _standard(values), quote_name(name)
        node = own[0].variables[0]
        facts: dict[str, object] = {"change": "replace", "column": name, "old": " + ".join(t.label for t in own)}
        # An interaction needs its variable to stay in the formula as it is.
        crossed = any(name in term.columns and len(term.variables) > 1 for term in evidence.fit.design.formula.terms)
        if len(own) == 1 and node == Name(name) and column.kind == "number":
            added = {**facts, "change": "add"}
            square = {**added, "new": f"I({spelt}^2)"} if crossed else {**facts, "new": f"poly({spelt}, 2)"}
            yield _Addition(square, x[:, None] ** 2)
            if 0 < 3 * values.min() <= values.max():  # over a narrow range, a logarithm is just another square
                yield _Addition({**added, "new": f"log({spelt})"}, _standard(np.log(values))[:, None])
        if len(distinct) >= _SMOOTH_VALUES and not crossed:
            smooth = isinstance(node, Call) and node.function == "s"
            width = int(np.sum(evidence.terms == evidence.fit.design.formula.terms.index(own[0]) + 1))
            knots = np.quantile(distinct, np.linspace(0, 1, 2 * width + 6)[1:-1])
            new = f"s({spelt}, k = {min(2 * width + 2, len(distinct))})" if smooth or width > 7 else f"s({spelt})"
            yield _Addition({**facts, "new": new}, np.column_stack([x, x**2, np.abs(x[:, None] - knots) ** 3]))


def _interactions(evidence: Evidence, terms: list[Term], parts: dict[Term, Floats]) -> Iterator[_Addition]:
    """Tukey's product of two terms' contributions stands for their whole interaction."""
    present = [set(term.columns) for term in evidence.fit.design.formula.terms]
    plain = [term for term in terms if not term.label.startswith("s(")]
    for first, second in combinations(plain[:_PAIRED], 2):
        if not any({*first.columns, *second.columns} <= columns for columns in present):
            facts: dict[str, object] = {"change": "add", "column": None, "new": f"{first.label}:{second.label}"}
            yield _Addition(facts, (_standard(parts[first]) * _standard(parts[second]))[:, None])


def _gain(columns: Floats, basis: Floats, residual: Floats) -> float:
    """The improvement in BIC, or 0 where the columns' own F test finds nothing."""
    size = np.sqrt(row_squares(columns.T).max())
    if not size > 0:
        return 0.0
    directions, lengths, _ = np.linalg.svd(columns - basis @ (basis.T @ columns), full_matrices=False)
    along = directions[:, lengths > 1e-7 * size].T @ residual
    n, df = len(residual), len(along)
    spare, left = n - basis.shape[1] - df, max(1 - (along @ along) / (residual @ residual), 1e-300)
    if df == 0 or spare < 1 or not special.betainc(spare / 2, df / 2, left) < DETECTED:
        return 0.0
    return float(-n * np.log(left) - df * np.log(n))


def _standard(values: Floats, *, scaled: bool = True) -> Floats:
    centred: Floats = values - values.mean()
    return centred / (centred.std() or 1.0) if scaled else centred
