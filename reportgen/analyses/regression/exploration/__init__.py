"""The model's variables, described before anything is fitted."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from reportgen.analyses.regression.exploration.describe import correlate, count_levels, describe
from reportgen.analyses.regression.exploration.outcome import cases_of, events_of, outcome_of
from reportgen.analyses.regression.exploration.relations import relate, strength
from reportgen.arrays import Ints
from reportgen.formula import Call, as_factor, names_in
from reportgen.results.exploration import Exploration
from reportgen.sampling import sample_rows
from reportgen.table import Column

if TYPE_CHECKING:
    from reportgen.data import Dataset

_SORTED_ROWS = 100_000  # above this, whatever needs a sort comes from a random sample of this size
_RANKING_ROWS = 10_000
_RELATED = 12  # predictors that are drawn or correlated
_PAIRED, _PAIRED_ROWS = 4, 500
_FACTOR_MAKERS = ("factor", "as.factor", "ordered", "relevel", "as.character")


def explore(dataset: Dataset, sets: Ints | None) -> Exploration:
    """`sets` holds 0, 1 or 2 for each training, validation or test row."""
    columns = _columns(dataset)
    n, response = len(dataset.table), dataset.summary.response
    rows = sample_rows(n, size=_SORTED_ROWS)
    outcome, cases = outcome_of(dataset), cases_of(dataset)

    few = sample_rows(n, size=_RANKING_ROWS)
    y = outcome.values[few]
    used = {name for c in dataset.candidates for term in c.formula.terms for name in term.columns} - {response}
    ranked = sorted((name for name in columns if name in used), key=lambda name: -strength(columns[name].take(few), y))
    # A count of successes means little without its number of trials.
    leading = ranked if outcome.kind == "share" else [response, *ranked]
    numeric = [name for name in leading if columns[name].kind == "number"][:_RELATED]
    paired = sample_rows(n, size=_PAIRED_ROWS)
    return Exploration(
        numbers=tuple(
            describe(name, column.values, rows) for name, column in columns.items() if not column.categorical
        ),
        factors=tuple(count_levels(name, column) for name, column in columns.items() if column.categorical),
        correlations=correlate({name: column.values[rows] for name, column in columns.items() if name in numeric}),
        sampled=len(rows) if len(rows) < n else None,
        outcome=outcome.kind,
        event=outcome.event,
        event_share=float(outcome.values.mean()) if outcome.kind == "binary" else np.nan,
        ranked=tuple(ranked),
        relations=tuple(relate(name, columns[name], outcome, rows, sets) for name in ranked[:_RELATED]),
        pairs={name: np.asarray(columns[name].values[paired]) for name in numeric[:_PAIRED]},
        cases=None if cases is None else int(cases.sum()),
        events=events_of(dataset, cases),
    )


def _columns(dataset: Dataset) -> dict[str, Column]:
    """The variables as the models see them: a number that a formula wraps in `factor()` is a factor."""
    wrapped = {
        names[0]
        for candidate in dataset.candidates
        for term in candidate.formula.terms
        for node in term.variables
        if isinstance(node, Call) and node.function in _FACTOR_MAKERS and len(names := names_in(node)) == 1
        if not any(isinstance(arg, Call) and arg.function not in (*_FACTOR_MAKERS, "c") for arg in node.args)
    }
    table = dataset.table
    used = [variable.name for variable in dataset.summary.variables]
    return {name: as_factor(table[name]) if name in wrapped and not table[name].coded else table[name] for name in used}
