"""Formulas that differ a little from the model's own, for trying a remedy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from reportgen.formula import Formula, Node, deparse


def rewritten(
    formula: Formula,
    *,
    swap: Mapping[Node, str] | None = None,
    add: Sequence[str] = (),
) -> Formula:
    """`swap` gives new text for the response or for variables, wherever they stand. `add` lists further terms."""

    def spelt(node: Node) -> str:
        return (swap or {}).get(node) or deparse(node)

    terms = [":".join(map(spelt, term.variables)) for term in formula.terms]
    right = ["1" if formula.intercept else "0", *terms, *add, *map(deparse, formula.offsets)]
    return Formula.parse(f"{spelt(formula.response)} ~ {' + '.join(right)}", formula.columns)
