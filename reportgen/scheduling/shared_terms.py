"""Which coefficients mean the same in two runs, even where the models' other terms differ."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from reportgen.results.changes import Pair, SharedTerm
from reportgen.results.common import Estimate
from reportgen.results.model import ratio_of
from reportgen.scheduling.stored import Stored, StoredAnalysis, StoredModel

# These terms' columns are learned from the rows, so a coefficient means something else on other rows.
LEARNED = re.compile(r"(?<![\w.])(?:(?:ns|bs|s|scale|mean|median|sd|min|max|quantile)\(|poly\((?![^:]*raw = T))")


def same_outcome(before: StoredAnalysis, old: StoredModel, after: StoredAnalysis, new: StoredModel) -> bool:
    """log(y) is scored as y, so it counts as y. I(y > 1) and I(y > 2) are two outcomes."""
    responses = {
        run.data.response if model.response_transform else model.response
        for run, model in ((before, old), (after, new))
    }
    events = {model.classes or model.event for model in (old, new)} - {None}
    return len({"".join(one.strip("`").split()) for one in responses}) == 1 and len(events) <= 1


def redefined_columns(before: Stored, earlier_name: str, after: Stored, name: str) -> tuple[str, ...]:
    """Columns that are derived otherwise than before, or from such a column."""
    if before.spec is None or after.spec is None:
        return ()
    old, new = _derived(before.spec, earlier_name), _derived(after.spec, name)
    used_before = {variable.name for variable in before.analyses[earlier_name].data.variables} | old.keys()
    used_after = {variable.name for variable in after.analyses[name].data.variables} | new.keys()
    changed: list[str] = []
    for column in old | new:
        if column in used_before & used_after:
            then, now = ("".join(str(one.get(column)).split()) for one in (old, new))
            changed += [column] if then != now or mentions(str(new.get(column)), changed) else []
    return tuple(changed)


def _derived(spec: dict[str, Any], analysis: str) -> dict[str, Any]:
    def inner(tree: Any, *keys: str) -> dict[str, Any]:
        for key in keys:
            tree = tree.get(key) if isinstance(tree, dict) else None
        return tree if isinstance(tree, dict) else {}

    return inner(spec, "data", "derive") | inner(spec, "analyses", analysis, "data", "derive")


def mentions(term: str, columns: Iterable[str]) -> bool:
    """A level may follow the name, so "age" is also found in "agent". That errs on comparing less."""
    return any(re.search(rf"(?<![\w.]){re.escape(column)}", term) for column in columns)


def shared_terms(
    before: StoredAnalysis,
    after: StoredAnalysis,
    new: StoredModel,
    labels: Mapping[str, str],
    redefined: Collection[str],
) -> Iterator[SharedTerm]:
    """Beside the earlier run's reported model: of several, the one with the same name or meaning."""
    named = (m for m in before.reported if m.name == new.name)
    alike = (m for m in before.reported if m.meaning == new.meaning or len(before.reported) == len(after.reported) == 1)
    old = next(named, None) or next(alike, None)
    if old is None or _units(old) != _units(new):
        return
    ratio = ratio_of(new.family, new.link)
    earlier = {row.name: row for row in old.coefficients}
    meant, means = _meanings(before, old, redefined), _meanings(after, new, redefined)
    for row in new.coefficients:
        then = earlier.get(row.name)
        if then is None or then.reference != row.reference or row.term not in means:
            continue
        if means[row.term] == meant.get(row.term) and then.estimate is not None and row.estimate is not None:
            values = np.array([(one.estimate, one.conf_low, one.conf_high) for one in (then, row)], dtype=float)
            margin = np.fmin.reduce(values[:, 2] - values[:, 1]) / 2
            move = abs(row.estimate - then.estimate) / margin if margin > 0 else 0.0
            with np.errstate(over="ignore"):
                estimates = Pair(*(Estimate(*one) for one in (np.exp(values) if ratio else values).tolist()))
            yield SharedTerm(row.name, labels.get(row.name, row.name), new.name, ratio, estimates, float(move))


def _units(model: StoredModel) -> tuple[object, ...]:
    return model.response, model.classes or model.event, model.link, ratio_of(model.family, model.link)


def _meanings(run: StoredAnalysis, model: StoredModel, redefined: Collection[str]) -> dict[str, object]:
    """What each term's meaning hangs on: the terms that hold its variables, and their reference levels.

    The coefficient of x is another thing once x^2 or x:g joins the model. A term with no fixed meaning is left out.
    """
    shapes = {row.term: row.term for row in model.coefficients}  # without their levels
    holders = {}
    for variable in run.data.variables:
        levels = "|".join(map(re.escape, variable.levels))
        pattern = re.compile(rf"(?<![\w.])(`?{re.escape(variable.name)}`?)(?:{levels}|\.[LQC]|)(?![\w.])")
        holders[variable.name] = {term for term in shapes if pattern.search(term)}
        # Polynomial contrasts change with every level. Others need the first, and an intercept to stand for it.
        ordered = f"{variable.name}.L" in shapes
        base = (variable.levels if ordered else variable.levels[:1], "(Intercept)" in shapes) if variable.levels else ""
        for term in holders[variable.name]:
            shapes[term] = pattern.sub(r"\1", shapes[term]) + str(base)
    for made, first in first_levels(model).items():
        shapes |= {term: shape + first for term, shape in shapes.items() if made in term}
    unfixed = {term for term in shapes if LEARNED.search(term) or mentions(term, redefined)}
    meanings: dict[str, list[frozenset[str]]] = {term: [] for term in shapes}
    for _, terms in sorted(holders.items()):
        company = frozenset(shapes[term] for term in terms)
        for term in terms:
            meanings[term].append(company)
    lost = unfixed.union(*(terms for terms in holders.values() if terms & unfixed), ["(Intercept)"])
    return {term: meaning for term, meaning in meanings.items() if term not in lost}


def first_levels(model: StoredModel) -> dict[str, str]:
    """A factor made in the formula has no stored levels. If its first one comes or goes, so does its first term."""
    matches = (re.match(r"(?:as\.)?factor\(.*?\)", c.term) for c in reversed(model.coefficients))
    return {match[0]: match.string for match in matches if match and ":" not in match.string}
