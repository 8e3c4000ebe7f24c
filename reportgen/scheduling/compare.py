"""Find what changed between two stored runs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from reportgen.results.changes import (
    Changes,
    HypothesisChange,
    LevelChange,
    Obstacle,
    Pair,
    ScoreChange,
    SharedTerm,
    Shift,
)
from reportgen.results.scores import MOST_TELLING_FIRST
from reportgen.scheduling.arrivals import with_arrivals
from reportgen.scheduling.shared_terms import (
    LEARNED,
    first_levels,
    mentions,
    redefined_columns,
    same_outcome,
    shared_terms,
)
from reportgen.scheduling.stored import Stored, StoredAnalysis, StoredCoefficient, StoredModel, StoredTest

_ROUNDING = 1e-9


def compare(before: Stored, after: Stored) -> dict[str, Changes]:
    """For each analysis of the later run."""
    old_params, new_params = before.run.params, after.run.params
    params = {name: Pair(old_params.get(name), new_params.get(name)) for name in old_params | new_params}
    earlier = earlier_names(before, after)
    of_run = Changes(
        dates=Pair(before.run.as_of, after.run.as_of),
        params={name: pair for name, pair in params.items() if pair.changed},
        removed=tuple(name for name in before.analyses if name not in earlier.values()),
    )
    changes = dict.fromkeys(after.analyses, of_run)
    for name, then in earlier.items():
        known = replace(of_run, earlier_name=then, redefined=redefined_columns(before, then, after, name))
        changes[name] = _of_analysis(known, before.analyses[then], after.analyses[name])
        changes[name] = with_arrivals(changes[name], before.analyses[then], after.analyses[name])
    return changes


def earlier_names(before: Stored, after: Stored) -> dict[str, str]:
    """Each analysis's name in the earlier run: its own, or else that of one that asked the same and has gone."""
    names = {name: name for name in after.analyses if name in before.analyses}
    renamings = []
    for old_name, old in before.analyses.items():
        for name, new in after.analyses.items():
            same = _question(old) == _question(new)
            # The short form has no name to go by, so its response is enough.
            unnamed = "" in (name, old_name) and old.models and new.models and old.data.response == new.data.response
            gap = abs(old.data.rows_used - new.data.rows_used)
            other_rows = gap > 0 and old.data.sha256 == new.data.sha256 and "" not in (name, old_name)
            if (same or unnamed) and not other_rows:
                renamings.append((not same, gap, name, old_name))
    for _, _, name, old_name in sorted(renamings):
        if name not in names and old_name not in names.values():
            names[name] = old_name
    return names


def _question(analysis: StoredAnalysis) -> tuple[object, ...]:
    columns = [variable.name for variable in analysis.data.variables]
    method = analysis.test.method if analysis.test else None
    return columns, {model.meaning for model in analysis.models}, method


def _of_analysis(changes: Changes, before: StoredAnalysis, after: StoredAnalysis) -> Changes:
    changes = replace(
        changes,
        same_data=before.data.sha256 == after.data.sha256,
        rows=Pair(before.data.rows_used, after.data.rows_used),
        candidates=len(after.models),
        levels=tuple(_levels(before, after)),
        new_findings=_findings_only_in(after, before),
        cleared_findings=_findings_only_in(before, after),
    )
    if before.winner and after.winner:
        other = not same_outcome(before, before.winner, after, after.winner) or after.data.response in changes.redefined
        typed = Pair(*(model.formula.partition("~")[0].strip() for model in (before.winner, after.winner)))
        changes = replace(
            changes,
            response=typed if other else Pair(before.data.response, after.data.response),
            other_outcome=other,
            winner=Pair(before.winner.name, after.winner.name),
            formula=Pair(before.winner.formula, after.winner.formula),
            score=None if other else _score(before, after),
        )
        if other:
            return changes
    if after.test:
        test = _test(before, after)
        return replace(changes, test=test, obstacle=None if test else "test")
    return _with_coefficients(changes, before, after)


def _with_coefficients(changes: Changes, before: StoredAnalysis, after: StoredAnalysis) -> Changes:
    several, labels = len(after.reported) > 1, _labels(after)
    compared, shifts, obstacles = 0, [], {}
    shared: list[SharedTerm] = []
    for model in after.reported:
        pairs, obstacle = _comparable(before, after, model)
        pairs = [pair for pair in pairs if not mentions(pair[1].term, changes.redefined)]
        compared += len(pairs)
        shared += shared_terms(before, after, model, labels, changes.redefined)
        if obstacle:
            obstacles[model.name] = obstacle
        for old, new in pairs:
            if move := _move(old, new):
                shifts.append(Shift(new.name, labels.get(new.name), *move, model.name if several else None))
    shifts.sort(key=lambda shift: shift.margin / abs(shift.estimates.after - shift.estimates.before))
    changes = replace(changes, compared=compared, shifts=tuple(shifts), shared=tuple(shared))
    if several:
        return replace(changes, model_obstacles=obstacles)
    return replace(changes, obstacle=next(iter(obstacles.values()), None))


def _test(before: StoredAnalysis, after: StoredAnalysis) -> HypothesisChange | None:
    """None where the test asks something else. An estimate is compared only between the same groups, in one order."""
    old, new = before.test, after.test
    if old is None or new is None or _question(before) != _question(after):
        return None
    same_groups = [v.levels for v in before.data.variables] == [v.levels for v in after.data.variables]
    estimates = _both(old.estimate, new.estimate) if same_groups else None
    p_values, alpha = _both(old.p_value, new.p_value), round(1 - after.confidence, 12)
    significant = Pair(p_values.before < alpha, p_values.after < alpha) if p_values else None
    return HypothesisChange(estimates, p_values, same_groups and _move(old, new) is not None, significant, alpha)


def _both(before: float | None, after: float | None) -> Pair[float] | None:
    return None if before is None or after is None else Pair(before, after)


def same_scale(one: StoredAnalysis, other: StoredAnalysis) -> bool:
    if one.plan is None or other.plan is None:
        return False
    if one.winner and other.winner and not same_outcome(one, one.winner, other, other.winner):
        return False
    return (one.data.response, one.plan.scale) == (other.data.response, other.plan.scale)


def _score(before: StoredAnalysis, after: StoredAnalysis) -> ScoreChange | None:
    if after.plan is None or not same_scale(before, after):
        return None
    if (new := after.monitor) and (values := _both(before.score("new", new.metric), new.score)):
        return ScoreChange(new.metric, "new", values)
    metric = after.plan.metric
    for rows in MOST_TELLING_FIRST:
        if values := _both(before.score(rows, metric), after.score(rows, metric)):
            return ScoreChange(metric, rows, values)
    return None


def _comparable(
    before: StoredAnalysis, after: StoredAnalysis, new: StoredModel
) -> tuple[list[tuple[StoredCoefficient, StoredCoefficient]], Obstacle | None]:
    """A model's coefficients beside the same model's in the earlier run, whether or not it won then."""
    old = next((m for m in (before.refit, *before.models) if m and m.meaning == new.meaning), None)
    if old is None:
        return [], "model"
    if _references(before, old) != _references(after, new) or first_levels(old) != first_levels(new):
        return [], "reference"
    earlier = {coefficient.name: coefficient for coefficient in old.coefficients if _margin(coefficient) is not None}
    pairs = [(earlier[c.name], c) for c in new.coefficients if c.name in earlier and _margin(c) is not None]
    learned = [c.term for c in new.coefficients if LEARNED.search(c.term)]
    if not learned:
        return pairs, None
    # The intercept, and whatever interacts with a learned term, is taken at that term's centre.
    affected = {"(Intercept)", *learned, *(part for term in learned for part in term.split(":"))}
    return [pair for pair in pairs if not affected & {pair[1].term, *pair[1].term.split(":")}], "basis"


def _references(run: StoredAnalysis, model: StoredModel) -> dict[str, str]:
    return {v.name: v.levels[0] for v in run.data.variables if v.levels and v.name in model.formula}


def _margin(estimated: StoredCoefficient | StoredTest) -> float | None:
    if estimated.estimate is None or estimated.conf_low is None or estimated.conf_high is None:
        return None
    return (estimated.conf_high - estimated.conf_low) / 2


def _move(old: StoredCoefficient | StoredTest, new: StoredCoefficient | StoredTest) -> tuple[Pair[float], float] | None:
    """The two estimates and their joint margin, where they lie further apart than that.

    The margins add as those of independent estimates. Runs that share rows differ less, so this errs on silence.
    """
    estimates, margins = _both(old.estimate, new.estimate), _both(_margin(old), _margin(new))
    if estimates is None or margins is None:
        return None
    margin = math.hypot(margins.before, margins.after)
    moved = abs(estimates.after - estimates.before) > max(margin, _ROUNDING * abs(estimates.before))
    return (estimates, margin) if moved else None


def _labels(run: StoredAnalysis) -> dict[str, str]:
    variables = run.data.variables
    levels = {v.name + level: f"{v.label}: {v.level_labels.get(level, level)}" for v in variables for level in v.levels}
    return levels | {v.name: v.label for v in variables if v.label != v.name}


def _levels(before: StoredAnalysis, after: StoredAnalysis) -> Iterator[LevelChange]:
    earlier = {variable.name: variable for variable in before.data.variables}
    for now in after.data.variables:
        if (then := earlier.get(now.name)) and then.levels and now.levels:
            old, new = set(then.levels), set(now.levels)
            added = tuple(now.level_labels.get(level, level) for level in now.levels if level not in old)
            gone = tuple(then.level_labels.get(level, level) for level in then.levels if level not in new)
            if added or gone:
                yield LevelChange(now.label, added, gone)


def _findings_only_in(one: StoredAnalysis, other: StoredAnalysis) -> tuple[str, ...]:
    """Notes come and go with the sample, and are not news."""
    ours, theirs = ([f.code for f in run.findings if f.severity != "note"] for run in (one, other))
    return tuple(code for code in dict.fromkeys(ours) if code not in theirs)
