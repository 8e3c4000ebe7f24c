"""Find what changed between two stored runs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Literal

from reportgen.results.changes import Changes, LevelChange, Pair, ScoreChange, Shift
from reportgen.results.scores import MOST_TELLING_FIRST
from reportgen.scheduling.stored import Stored, StoredCoefficient, StoredModel

# These terms' columns are learned from the rows, so a coefficient means something else on other rows.
_LEARNED = re.compile(r"(?<![\w.])(?:(?:ns|bs|s|scale|mean|median|sd|min|max|quantile)\(|poly\((?![^:]*raw = T))")
_ROUNDING = 1e-9


def compare(before: Stored, after: Stored) -> Changes:
    pairs, obstacle = _comparable(before, after)
    labels = _labels(after)
    shifts = (shift for old, new in pairs if (shift := _shift(old, new, labels.get(new.term))))
    old_params, new_params = before.run.params, after.run.params
    params = {name: Pair(old_params.get(name), new_params.get(name)) for name in old_params | new_params}
    return Changes(
        dates=Pair(before.run.as_of, after.run.as_of),
        same_data=before.data.sha256 == after.data.sha256,
        params={name: pair for name, pair in params.items() if pair.changed},
        rows=Pair(before.data.rows_used, after.data.rows_used),
        response=Pair(before.data.response, after.data.response),
        candidates=len(after.models),
        winner=Pair(before.selected, after.selected),
        formula=Pair(before.winner.formula, after.winner.formula),
        score=_score(before, after),
        compared=len(pairs),
        obstacle=obstacle,
        shifts=tuple(sorted(shifts, key=lambda s: s.margin / abs(s.estimates.after - s.estimates.before))),
        levels=tuple(_levels(before, after)),
        new_findings=_findings_only_in(after, before),
        cleared_findings=_findings_only_in(before, after),
    )


def same_scale(one: Stored, other: Stored) -> bool:
    return (one.data.response, one.plan.scale) == (other.data.response, other.plan.scale)


def _score(before: Stored, after: Stored) -> ScoreChange | None:
    metric = after.plan.metric
    for rows in MOST_TELLING_FIRST if same_scale(before, after) else ():
        old, new = before.score(rows, metric), after.score(rows, metric)
        if old is not None and new is not None:
            return ScoreChange(metric, rows, Pair(old, new))
    return None


def _comparable(
    before: Stored, after: Stored
) -> tuple[list[tuple[StoredCoefficient, StoredCoefficient]], Literal["model", "reference", "basis"] | None]:
    """The reported model's coefficients beside the same model's in the earlier run, whether or not it won then."""
    new = after.refit or after.winner
    old = next((m for m in (before.refit, *before.models) if m and m.meaning == new.meaning), None)
    if old is None:
        return [], "model"
    if _references(before, old) != _references(after, new) or _baselines_differ(old, new):
        return [], "reference"
    earlier = {coefficient.term: coefficient for coefficient in old.coefficients if _margin(coefficient) is not None}
    pairs = [(earlier[c.term], c) for c in new.coefficients if c.term in earlier and _margin(c) is not None]
    learned = [c.term for c in new.coefficients if _LEARNED.search(c.term)]
    if not learned:
        return pairs, None
    # The intercept, and whatever interacts with a learned term, is taken at that term's centre.
    affected = {"(Intercept)", *learned, *(part for term in learned for part in term.split(":"))}
    return [pair for pair in pairs if not affected & {pair[1].term, *pair[1].term.split(":")}], "basis"


def _references(run: Stored, model: StoredModel) -> dict[str, str]:
    return {v.name: v.levels[0] for v in run.data.variables if v.levels and v.name in model.formula}


def _baselines_differ(old: StoredModel, new: StoredModel) -> bool:
    """A factor made in the formula has no stored levels. If its first one comes or goes, so does its first term."""

    def first_terms(model: StoredModel) -> dict[str, str]:
        matches = (re.match(r"(?:as\.)?factor\(.*?\)", c.term) for c in reversed(model.coefficients))
        return {match[0]: match.string for match in matches if match and ":" not in match.string}

    return first_terms(old) != first_terms(new)


def _margin(coefficient: StoredCoefficient) -> float | None:
    if coefficient.estimate is None or coefficient.conf_low is None or coefficient.conf_high is None:
        return None
    return (coefficient.conf_high - coefficient.conf_low) / 2


def _shift(old: StoredCoefficient, new: StoredCoefficient, label: str | None) -> Shift | None:
    """The margins add as those of independent estimates. Runs that share rows differ less, so this errs on silence."""
    before, after = old.estimate or 0.0, new.estimate or 0.0
    margin = math.hypot(_margin(old) or 0.0, _margin(new) or 0.0)
    moved = abs(after - before) > max(margin, _ROUNDING * abs(before))
    return Shift(new.term, label, Pair(before, after), margin) if moved else None


def _labels(run: Stored) -> dict[str, str]:
    variables = run.data.variables
    levels = {v.name + level: f"{v.label}: {v.level_labels.get(level, level)}" for v in variables for level in v.levels}
    return levels | {v.name: v.label for v in variables if v.label != v.name}


def _levels(before: Stored, after: Stored) -> Iterator[LevelChange]:
    earlier = {variable.name: variable for variable in before.data.variables}
    for now in after.data.variables:
        if (then := earlier.get(now.name)) and then.levels and now.levels:
            old, new = set(then.levels), set(now.levels)
            added = tuple(now.level_labels.get(level, level) for level in now.levels if level not in old)
            gone = tuple(then.level_labels.get(level, level) for level in then.levels if level not in new)
            if added or gone:
                yield LevelChange(now.label, added, gone)


def _findings_only_in(one: Stored, other: Stored) -> tuple[str, ...]:
    """Notes come and go with the sample, and are not news."""
    ours, theirs = ([f.code for f in run.findings if f.severity != "note"] for run in (one, other))
    return tuple(code for code in dict.fromkeys(ours) if code not in theirs)
