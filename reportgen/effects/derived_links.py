"""Predictors that are made from other predictors. One cannot be held fixed while its source moves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.data.stored_terms import SINGLE_PRECISION
from reportgen.errors import InputError
from reportgen.formula import (
    Expression,
    Name,
    Node,
    column_or_name,
    learn,
    names_in,
    parse,
    resolve,
    substitute,
)
from reportgen.formula.names import BUILT_IN
from reportgen.table import Column, Table

_MOST_SWINGS = 4


@dataclass(frozen=True, eq=False)
class DerivedLink:
    """How a column follows its sources: by its expression, or else by the pairs of values in the data."""

    sources: tuple[str, ...]
    expression: Expression | None = None
    pairs: tuple[Floats, Floats] | None = None

    def follow(self, table: Table) -> Column:
        if self.expression is not None:
            return self.expression.run(table)
        assert self.pairs is not None
        return Column("number", np.interp(table[self.sources[0]].values, *self.pairs))


def find_links(derive: Mapping[str, str], predictors: Sequence[str], sample: Table) -> dict[str, DerivedLink]:
    """The derived predictors that others determine, each in terms of predictors that are not tied themselves."""
    links: dict[str, DerivedLink] = {}
    first_from: dict[tuple[str, ...], str] = {}
    known: dict[str, Node] = {}
    for name, text in derive.items():
        expression = _expanded(parse(text), known, predictors)
        if name not in predictors:
            known[name] = expression
            continue
        read = tuple(source for source in names_in(expression) if source in predictors or source not in BUILT_IN)
        link = None
        if read and name not in read and set(read) <= set(predictors):
            sources = tuple(dict.fromkeys(s for source in read for s in _roots(source, links)))
            link = _by_expression(name, resolve(expression, predictors), sources, sample)
            link = link or (_by_pairs(name, sources[0], sample) if len(sources) == 1 else None)
        elif len(read) == 1 and first_from.setdefault(read, name) != name:
            # Both come from a column that the model does not use, such as x / 100 and x^2.
            first = first_from[read]
            link = _by_pairs(name, first, sample)
            unused = all(first not in other.sources for other in links.values())
            if link is None and unused and (reverse := _by_pairs(first, name, sample)):
                links[first], first_from[read] = reverse, name
        if link:
            links[name] = link
    return links


def _expanded(node: Node, known: Mapping[str, Node], predictors: Sequence[str]) -> Node:
    """With each name spelt as its column is, and earlier derived columns that are not predictors written out."""
    spelt = {name: column_or_name(name, [*predictors, *known]) for name in names_in(node)}
    return substitute(node, {name: known.get(column, Name(column)) for name, column in spelt.items()})


def _roots(name: str, links: Mapping[str, DerivedLink]) -> tuple[str, ...]:
    return links[name].sources if name in links else (name,)


def _by_expression(name: str, node: Node, sources: tuple[str, ...], sample: Table) -> DerivedLink | None:
    """None where it does not give the stored values, as when its `mean(x)` was taken before rows were dropped."""
    try:
        expression = learn(node, sample)
        again, stored = expression.run(sample), sample[name]
    except InputError:
        return None
    if again.coded or stored.coded:
        same = all(again.text(row) == stored.text(row) for row in range(min(len(sample), 200)))
    else:
        same = np.allclose(again.values, stored.values, rtol=2 * SINGLE_PRECISION, atol=0)
    return DerivedLink(sources, expression) if same else None


def _by_pairs(name: str, source: str, sample: Table) -> DerivedLink | None:
    if sample[source].categorical:
        return None
    x, first, which = np.unique(sample[source].values, return_index=True, return_inverse=True)
    y = sample[name].values[first]
    # Where no value repeats, anything passes for a function; but x as a function of x^2 would zigzag.
    steady = np.abs(np.diff(y)).sum() <= _MOST_SWINGS * np.ptp(y) or sample[name].categorical
    determined = np.array_equal(y[which], sample[name].values)
    return DerivedLink((source,), pairs=(x, y.astype(float))) if determined and steady else None
