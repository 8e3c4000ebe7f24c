"""What changed since the last run, in words and as a trend."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.blocks import Block, Bullets, Callout, Figure, Paragraph
from reportgen.document.plots import Axis, Line, Panel, Plot
from reportgen.document.text import Text, capitalized, plain
from reportgen.report.context import Wording
from reportgen.report.names import finding_names, score_name
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.results.changes import Changes
from reportgen.results.scores import HIGHER_IS_BETTER
from reportgen.table import to_days

_ON_PAGE_ONE = 3  # coefficients, and factors; the results file has them all
_LEVELS_NAMED = 5
_TREND_FROM = 3  # two points say no more than the sentences do


def build(wording: Wording, by_analysis: Mapping[str, Changes | None]) -> tuple[Block, ...]:
    changes = by_analysis.get("")
    if changes is None:
        return (Callout("note", (), (wording.paragraph("changes.first"),)),)
    then = changes.dates.before
    day = plain(wording.say("titles.date", date=then)) if then else None
    title = wording.say("changes.title", day=day, same_day=not changes.dates.changed)
    lines = statements(wording.prose, wording.numbers, changes, _ON_PAGE_ONE)
    callout = Callout("note", title, (Bullets(tuple((Paragraph(line),) for line in lines)),))
    return (callout, _trend(wording, changes)) if len(changes.trend) >= _TREND_FROM else (callout,)


def statements(prose: Prose, numbers: Numbers, changes: Changes, most: int | None) -> Iterator[Text]:
    for name, value in changes.params.items():
        yield prose.say("changes.param", name=name, **vars(value))
    yield prose.say("changes.rows", same_data=changes.same_data, **vars(changes.rows))
    if changes.response.changed:
        yield prose.say("changes.response", **vars(changes.response))
    yield from _winner(prose, changes)
    yield from _score(prose, numbers, changes)
    yield from _coefficients(prose, numbers, changes, most)
    for factor in changes.levels[:most]:
        for key, levels in (("new_levels", factor.new), ("vanished_levels", factor.vanished)):
            if levels:
                named = [f"“{level}”" for level in (levels[:_LEVELS_NAMED] if most else levels)]
                yield prose.say(f"changes.{key}", label=factor.label, count=len(levels), levels=named)
    for key, codes in (("new_findings", changes.new_findings), ("cleared_findings", changes.cleared_findings)):
        if codes:
            yield prose.say(f"changes.{key}", findings=finding_names(prose, codes))


def _winner(prose: Prose, changes: Changes) -> Iterator[Text]:
    if changes.winner.changed:
        yield prose.say("changes.winner", **vars(changes.winner))
    elif changes.formula.changed:
        yield prose.say("changes.formula", name=changes.winner.after, **vars(changes.formula))
    elif changes.candidates > 1:
        yield prose.say("changes.same_winner", **vars(changes.winner))


def _score(prose: Prose, numbers: Numbers, changes: Changes) -> Iterator[Text]:
    if score := changes.score:
        old, new = score.values.before, score.values.after
        before, after = numbers.distinct((old, new))
        share = abs(new / old - 1) if old > 0 and score.metric not in HIGHER_IS_BETTER else None
        name = score_name(score.set, score.metric)
        yield prose.say("changes.score", score=name, before=before, after=after, rose=new > old, share=share)


def _coefficients(prose: Prose, numbers: Numbers, changes: Changes, most: int | None) -> Iterator[Text]:
    for shift in changes.shifts[:most]:
        before, after = numbers.distinct((shift.estimates.before, shift.estimates.after))
        yield prose.say("changes.shift", term=shift.term, label=shift.label, before=before, after=after)
    if most and len(changes.shifts) > most:
        yield prose.say("changes.more_shifts", count=len(changes.shifts) - most)
    if changes.obstacle == "basis":
        yield prose.say("changes.no_other_shift", compared=changes.compared, moved=bool(changes.shifts))
    elif changes.obstacle:
        yield prose.say(f"changes.obstacle_{changes.obstacle}")
    elif changes.compared and not changes.shifts:
        yield prose.say("changes.no_shift")


def _trend(wording: Wording, changes: Changes) -> Figure:
    days = np.array([to_days(point.as_of) for point in changes.trend], dtype=float)
    name = score_name(changes.score.set, changes.score.metric) if changes.score else None
    panels = [_panel(days, "Rows used", "integer", [point.rows for point in changes.trend])]
    if name:
        panels.insert(0, _panel(days, capitalized(name), "linear", [point.score for point in changes.trend]))
    return wording.figure("trend", Plot(tuple(panels), len(panels), 1.7), "changes.trend", score=name, count=len(days))


def _panel(days: Floats, label: str, scale: Literal["linear", "integer"], values: Sequence[float]) -> Panel:
    """The axis takes in zero, so that a small change looks small."""
    y = np.array(values, dtype=float)
    low, high = 1.1 * float(np.nanmin(y, initial=0)), 1.1 * float(np.nanmax(y, initial=0))
    axis = Axis(label, scale, limits=(low, high) if low < high else None)
    return Panel(Axis("Run date", "date"), axis, (Line(days, y, "fit", markers=True),))
