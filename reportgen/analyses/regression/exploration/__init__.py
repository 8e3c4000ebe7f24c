"""The model's variables, described before anything is fitted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.analyses.regression.exploration.describe import correlate, count_levels, describe
from reportgen.analyses.regression.exploration.outcome import DrawnOutcome, cases_of, events_of, modelled, outcome_of
from reportgen.analyses.regression.exploration.relations import relate, strength
from reportgen.arrays import Floats, Ints
from reportgen.candidates import Candidate, predictors_of
from reportgen.data import Dataset
from reportgen.formula import Call, Name, Node, as_factor, column_or_name, deparse, evaluate, names_in, parse
from reportgen.results.exploration import Exploration
from reportgen.sampling import sample_cases
from reportgen.spec.choices import CLASS_FAMILIES
from reportgen.table import Column, Table

_SORTED_ROWS = 100_000  # above this, whatever needs a sort comes from a random sample of this size
_RANKING_ROWS = 10_000
_RELATED = 12  # predictors that are drawn or correlated
_PAIRED, _PAIRED_ROWS = 4, 500
_FACTOR_MAKERS = ("factor", "as.factor", "ordered", "relevel", "as.character")
_LOGS = ("log", "log2", "log10")


def explore(dataset: Dataset, sets: Ints | None, selected: Candidate, derived: Mapping[str, str]) -> Exploration:
    """`sets` holds 0, 1 or 2 for each training, validation or test row, and `derived` the spec's expressions."""
    columns, outcome, cases = _columns(dataset), outcome_of(dataset), cases_of(dataset)
    response = dataset.summary.response
    plain = _explore(dataset, response, columns, outcome, sets)
    plain = replace(plain, cases=None if cases is None else round(cases.sum()), events=events_of(dataset, cases))
    logged, restated = _logged(selected), _restated(dataset, columns, derived)
    own = modelled(outcome, selected, dataset.table, cases)
    if own is outcome and outcome.kind == "number" and (whole := _expression(selected, dataset.table)):
        response = deparse(whole)
        parts = set(names_in(whole)) - set(selected.formula.term_columns)
        columns = {response: evaluate(whole, dataset.table)} | {k: v for k, v in columns.items() if k not in parts}
        own = DrawnOutcome("number", columns[response].values)
        logged |= {response} if selected.formula.response in [Call(log, (whole,)) for log in _LOGS] else set()
    if own is outcome and cases is None and not logged and not restated:
        return replace(plain, modelled=_dummies_as_groups(plain, columns, outcome, sets, cases))
    # A count of successes means little without its number of trials.
    hidden = restated | set(names_in(selected.formula.response) if own.kind == "share" else ())
    columns = {name: column for name, column in columns.items() if name not in hidden}
    shown = replace(_explore(dataset, response, columns, own, sets, cases, logged), logged=logged)
    shown = _dummies_as_groups(shown, columns, own, sets, cases) or shown
    rate = float(np.average(own.values, weights=own.weights)) if own.kind == "rate" else np.nan
    return replace(plain, rate=rate, restated=restated, modelled=shown)


def _explore(
    dataset: Dataset,
    response: str,
    columns: Mapping[str, Column],
    outcome: DrawnOutcome,
    sets: Ints | None,
    cases: Floats | None = None,
    logged: frozenset[str] = frozenset(),
) -> Exploration:
    n = len(dataset.table)
    rows, few, paired = (sample_cases(n, cases, size) for size in (_SORTED_ROWS, _RANKING_ROWS, _PAIRED_ROWS))

    def scaled(name: str, values: Floats) -> Floats:
        return np.log(values) if name in logged else values

    def closeness(name: str) -> float:
        column = columns[name].take(few)
        return strength(replace(column, values=scaled(name, column.values)), scaled(response, outcome.values[few]))

    used = {name for c in dataset.candidates for name in c.formula.term_columns} - {response}
    ranked = sorted((name for name in columns if name in used), key=closeness, reverse=True)
    leading = ranked if outcome.kind in ("share", "rate") else [response, *ranked]
    numeric = [name for name in leading if columns[name].kind == "number"][:_RELATED]
    return Exploration(
        numbers=tuple(
            describe(name, column.values, rows, cases, log=name in logged)
            for name, column in columns.items()
            if not column.categorical
        ),
        factors=tuple(count_levels(name, column, cases) for name, column in columns.items() if column.categorical),
        correlations=correlate({name: scaled(name, columns[name].values[rows]) for name in columns if name in numeric}),
        sampled=len(rows) if len(rows) < (n if cases is None else cases.sum()) else None,
        outcome=outcome.kind,
        event=outcome.event,
        event_share=float(np.average(outcome.values, weights=cases)) if outcome.kind == "binary" else np.nan,
        ranked=tuple(ranked),
        relations=tuple(
            relate(name, columns[name], outcome, rows, sets, response in logged) for name in ranked[:_RELATED]
        ),
        response=response,
        pairs={name: np.asarray(columns[name].values[paired]) for name in numeric[:_PAIRED]},
    )


def _dummies_as_groups(
    seen: Exploration, columns: Mapping[str, Column], outcome: DrawnOutcome, sets: Ints | None, cases: Floats | None
) -> Exploration | None:
    """A 0/1 predictor is counted and boxed, since its quartiles say nothing. It keeps its correlations."""
    spanning = (one.name for one in seen.numbers if (one.minimum, one.maximum) == (0, 1) and one.name in seen.ranked)
    groups = {name: as_factor(columns[name]) for name in spanning if np.isin(columns[name].values, (0, 1)).all()}
    if not groups:
        return None
    rows = sample_cases(len(outcome.values), cases, _SORTED_ROWS)
    log = seen.response in seen.logged
    relations = (
        relate(r.name, groups[r.name], outcome, rows, sets, log) if r.name in groups else r for r in seen.relations
    )
    return replace(
        seen,
        numbers=tuple(one for one in seen.numbers if one.name not in groups),
        factors=(*seen.factors, *(count_levels(name, column, cases) for name, column in groups.items())),
        relations=tuple(relations),
    )


def _expression(candidate: Candidate, table: Table) -> Node | None:
    """A response such as `after - before` or `crimes / people`, of which its first column would say little."""
    node = candidate.formula.response
    while isinstance(node, Call) and node.function in ("I", "(", *_LOGS) and len(node.args) == 1:
        node = node.args[0]
    arithmetic = isinstance(node, Call) and node.function in ("+", "-", "*", "/")
    return node if arithmetic and len(names_in(node)) > 1 and evaluate(node, table).kind == "number" else None


def _logged(candidate: Candidate) -> frozenset[str]:
    """The columns that the formula takes only as logarithms."""
    logs: set[str] = set()
    others: set[str] = set()
    for node in (candidate.formula.response, *candidate.formula.variables):
        (logs if _is_log(node) else others).update(names_in(node))
    return frozenset(logs - others)


def _is_log(node: Node) -> bool:
    match node:
        case Call(function, (Name() | Call("/", (Name(), Name())),)):
            return function in _LOGS
    return False


def _restated(dataset: Dataset, columns: Mapping[str, Column], derived: Mapping[str, str]) -> frozenset[str]:
    """Numbers such as a square, which are derived from one other predictor and say nothing new about the data."""
    predictors = [name for name in columns if name != dataset.summary.response and columns[name].kind == "number"]
    restated = set()
    for name in derived.keys() & predictors:
        inputs = {column_or_name(one, predictors) for one in names_in(parse(derived[name]))}
        if len(inputs) == 1 and inputs <= set(predictors) - {name}:
            restated.add(name)
    return frozenset(restated)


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
    groups = {name for candidate in dataset.candidates for name in (*candidate.formula.groups, *candidate.absorbed)}
    wrapped |= groups.difference(predictors_of(dataset.candidates))
    table, first = dataset.table, dataset.candidates[0]
    left = first.formula.response
    plain = isinstance(left, Name) or (isinstance(left, Call) and left.function in _FACTOR_MAKERS)
    if first.options.family in CLASS_FAMILIES and plain:
        wrapped.add(first.response)
    used = [variable.name for variable in dataset.summary.variables]
    return {name: as_factor(table[name]) if name in wrapped and not table[name].coded else table[name] for name in used}
