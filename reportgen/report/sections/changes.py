"""What changed since the last run, in words and as a trend."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.blocks import Block, Bullets, Callout, Figure
from reportgen.document.plots import Axis, Line, Panel, Plot
from reportgen.document.text import Styled, Text, capitalized
from reportgen.report.context import Wording, sentences
from reportgen.report.names import finding_names, score_name
from reportgen.report.prose import Prose
from reportgen.results.changes import Changes, HypothesisChange, SharedTerm
from reportgen.results.scores import HIGHER_IS_BETTER
from reportgen.table import to_days

_ON_PAGE_ONE = 3  # coefficients, and factors; the results file has them all
_LEVELS_NAMED = 5
_ANALYSES_ON_PAGE_ONE = 4
_SENTENCES_EACH = 2
_TREND_FROM = 3  # two points say no more than the sentences do
_LARGE_SHARE = 0.1  # of the rows or of a score

# What a reader most needs to hear comes first. "steady" says that something has not changed.
_Weight = Literal["alert", "news", "drift", "steady"]


@dataclass(frozen=True)
class _Statement:
    text: Text
    weight: _Weight

    @property
    def rank(self) -> int:
        return get_args(_Weight).index(self.weight)


def build(wording: Wording, by_analysis: Mapping[str, Changes | None]) -> tuple[Block, ...]:
    compared = {name: changes for name, changes in by_analysis.items() if changes}
    if not compared:
        return (Callout("note", (), (wording.paragraph("changes.first"),)),) if by_analysis else ()
    dates = next(iter(compared.values())).dates
    day = wording.prose.date(dates.before) if dates.before else None
    title = wording.say("changes.title", day=day, same_day=not dates.changed)
    if len(compared) == 1:
        lines = all_statements(wording.prose, compared, _ON_PAGE_ONE)
    else:
        lines = _in_brief(wording.prose, compared)
    callout = Callout("note", title, (Bullets.of(lines),))
    trends = [name for name, changes in compared.items() if len(changes.trend) >= _TREND_FROM]
    if not trends:
        return (callout,)
    shown = next((name for name in trends if compared[name].score), trends[0])
    return callout, _trend(wording, compared[shown], shown if len(compared) > 1 else None)


def all_statements(prose: Prose, by_analysis: Mapping[str, Changes], most: int | None = None) -> Iterator[Text]:
    """`most` limits the coefficients and the factors that each analysis names."""
    lines = list(_of_run(prose, by_analysis, most))
    for name, changes in by_analysis.items():
        own = (*_rows(prose, changes), *_of_analysis(prose, changes, most))
        texts = [_under(name, [statement]) if len(by_analysis) > 1 else statement.text for statement in own]
        lines = [texts[0], *lines, *texts[1:]] if changes.new_rows == 0 else [*lines, *texts]
    yield from lines


def alerts(wording: Wording, changes: Changes) -> list[Text]:
    """Warnings and near winners come and go with the sample, so they are no reason to open a report."""
    statements = _of_analysis(wording.prose, replace(changes, new_findings=(), winner=None), 1)
    rows = _rows(wording.prose, changes) if changes.dates.changed else ()
    return [statement.text for statement in (*rows, *statements) if statement.weight == "alert"]


def _in_brief(prose: Prose, by_analysis: Mapping[str, Changes]) -> Iterator[Text]:
    """A line for each of the few analyses that changed most, and one for the rest."""
    kept = {name: changes for name, changes in by_analysis.items() if changes.earlier_name is not None}
    same_rows = len(kept) == len(by_analysis) and len({(c.rows, c.same_data, c.new_rows) for c in kept.values()}) == 1
    if same_rows:
        yield from (statement.text for statement in _rows(prose, next(iter(kept.values()))))
    yield from _of_run(prose, by_analysis, _ON_PAGE_ONE)
    changed = {}
    for name, changes in kept.items():
        statements = list(_of_analysis(prose, changes, _ON_PAGE_ONE))
        if not same_rows:
            rows = list(_rows(prose, changes))
            statements = [*rows, *statements] if changes.new_rows == 0 else [*statements, *rows]
        if news := [statement for statement in statements if statement.weight != "steady"]:
            changed[name] = sorted(news, key=lambda statement: statement.rank)
    shown = sorted(changed, key=lambda name: changed[name][0].rank)[:_ANALYSES_ON_PAGE_ONE]
    yield from (_under(name, changed[name][:_SENTENCES_EACH]) for name in changed if name in shown)
    if steady := [name for name in kept if name not in changed]:
        yield prose.say("changes.steady", **_some(steady, _ON_PAGE_ONE))
    if cut := [name for name, news in changed.items() if name not in shown or len(news) > _SENTENCES_EACH]:
        yield prose.say("changes.further", **_some(cut, _ON_PAGE_ONE))


def _under(name: str, statements: Sequence[_Statement]) -> Text:
    return sentences([(Styled("strong", (f"{name}:",)),), *(statement.text for statement in statements)]).text


def _some(names: Sequence[str], most: int | None) -> dict[str, object]:
    """A passage's facts for a list that may be too long to give in full."""
    quoted = [f"“{name}”" for name in names[:most]]
    if others := len(names) - len(quoted):
        quoted.append(f"{others:,} more")
    return {"names": quoted, "count": len(names)}


def _of_run(prose: Prose, by_analysis: Mapping[str, Changes], most: int | None) -> Iterator[Text]:
    if not by_analysis:
        return
    run = next(iter(by_analysis.values()))
    for name, value in run.params.items():
        yield prose.say("changes.param", name=name, **vars(value))
    added = [name for name, changes in by_analysis.items() if changes.earlier_name is None]
    for key, names in (("added", added), ("removed", list(run.removed))):
        if names == [""]:
            yield prose.say(f"changes.{key}_unnamed")
        elif names:
            yield prose.say(f"changes.{key}", **_some(names, most))
    renamed = [(c.earlier_name, name) for name, c in by_analysis.items() if c.earlier_name not in (None, name)]
    if most and len(renamed) > most:
        yield prose.say("changes.many_renamed", count=len(renamed))
    else:
        yield from (prose.say("changes.renamed", before=before, after=after) for before, after in renamed)


def _rows(prose: Prose, changes: Changes) -> Iterator[_Statement]:
    if changes.new_rows is not None:
        newest = prose.date(changes.newest) if changes.newest else None
        text = prose.say("changes.new_rows", count=changes.new_rows, newest=newest, slid=changes.slid)
        yield _Statement(text, "steady" if changes.new_rows else "alert")
    if (rows := changes.rows) and (rows.changed or not changes.new_rows):
        text = prose.say("changes.rows", same_data=changes.same_data and not changes.new_rows, **vars(rows))
        yield _Statement(text, _by_size(rows.before, rows.after) if rows.changed else "steady")


def _by_size(before: float, after: float) -> _Weight:
    return "news" if abs(after - before) >= _LARGE_SHARE * abs(before) else "drift"


def _of_analysis(prose: Prose, changes: Changes, most: int | None) -> Iterator[_Statement]:
    if changes.response and changes.other_outcome:
        yield _Statement(prose.say("changes.response", **vars(changes.response)), "alert")
    if changes.redefined:
        yield _Statement(prose.say("changes.redefined", **_some(changes.redefined, most)), "alert")
    yield from _winner(prose, changes)
    yield from _score(prose, changes)
    yield from _coefficients(prose, changes, most)
    if changes.test:
        yield from _test(prose, changes.test)
    for factor in changes.levels[:most]:
        for key, levels in (("new_levels", factor.new), ("vanished_levels", factor.vanished)):
            if levels:
                named = [f"“{level}”" for level in (levels[:_LEVELS_NAMED] if most else levels)]
                text = prose.say(f"changes.{key}", label=factor.label, count=len(levels), levels=named)
                yield _Statement(text, "news")
    if codes := changes.new_findings:
        yield _Statement(prose.say("changes.new_findings", findings=finding_names(prose, codes)), "alert")
    if codes := changes.cleared_findings:
        yield _Statement(prose.say("changes.cleared_findings", findings=finding_names(prose, codes)), "news")


def _winner(prose: Prose, changes: Changes) -> Iterator[_Statement]:
    winner, formula = changes.winner, changes.formula
    if winner is None or formula is None:
        return
    if winner.changed:
        yield _Statement(prose.say("changes.winner", **vars(winner)), "alert")
    elif formula.changed:
        yield _Statement(prose.say("changes.formula", name=winner.after, **vars(formula)), "alert")
    elif changes.candidates > 1:
        yield _Statement(prose.say("changes.same_winner", **vars(winner)), "steady")


def _score(prose: Prose, changes: Changes) -> Iterator[_Statement]:
    if score := changes.score:
        old, new = score.values.before, score.values.after
        before, after = prose.numbers.distinct((old, new))
        share = abs(new / old - 1) if old > 0 and score.metric not in HIGHER_IS_BETTER else None
        name = score_name(score.set, score.metric)
        text = prose.say("changes.score", score=name, before=before, after=after, rose=new > old, share=share)
        yield _Statement(text, "steady" if before == after else _by_size(old, new))


def _coefficients(prose: Prose, changes: Changes, most: int | None) -> Iterator[_Statement]:
    for shift in changes.shifts[:most]:
        before, after = prose.numbers.distinct((shift.estimates.before, shift.estimates.after))
        facts = {"term": shift.term, "label": shift.label, "model": shift.model}
        yield _Statement(prose.say("changes.shift", before=before, after=after, **facts), "alert")
    if most and len(changes.shifts) > most:
        yield _Statement(prose.say("changes.more_shifts", count=len(changes.shifts) - most), "alert")
    if changes.obstacle == "basis":
        text = prose.say("changes.no_other_shift", compared=changes.compared, moved=bool(changes.shifts))
        yield _Statement(text, "steady")
    elif changes.obstacle == "model" and changes.shared:
        if most:  # a diff has this as its headline
            yield _Statement(largest_move(prose, changes.shared), "alert")
    elif changes.obstacle:
        yield _Statement(prose.say(f"changes.obstacle_{changes.obstacle}"), "news")
    elif changes.model_obstacles:
        for obstacle in dict.fromkeys(changes.model_obstacles.values()):
            names = [name for name, own in changes.model_obstacles.items() if own == obstacle]
            sharing = [term for term in changes.shared if obstacle == "model" and term.model in names]
            if sharing and most:
                yield _Statement(largest_move(prose, sharing), "alert")
            if names := [name for name in names if name not in {term.model for term in sharing}]:
                text = prose.say(f"changes.models_{obstacle}", **_some(names, most))
                yield _Statement(text, "steady" if obstacle == "basis" else "news")
        if changes.compared and not changes.shifts:
            yield _Statement(prose.say("changes.no_compared_shift"), "steady")
    elif changes.compared and not changes.shifts:
        yield _Statement(prose.say("changes.no_shift"), "steady")


def largest_move(prose: Prose, shared: Sequence[SharedTerm]) -> Text:
    term = max(shared, key=lambda term: term.move)
    before, after = (prose.numbers.number(one.value) for one in (term.estimates.before, term.estimates.after))
    several = len({term.model for term in shared}) > 1
    return prose.say("changes.largest_move", term=term, before=before, after=after, several=several)


def _test(prose: Prose, test: HypothesisChange) -> Iterator[_Statement]:
    if test.estimates:
        before, after = prose.numbers.distinct((test.estimates.before, test.estimates.after))
        if before == after:
            yield _Statement(prose.say("changes.same_estimate", after=after), "steady")
        elif test.moved:
            yield _Statement(prose.say("changes.estimate_moved", before=before, after=after), "alert")
        else:
            yield _Statement(prose.say("changes.estimate", before=before, after=after), "drift")
    if test.p_values and test.significant:
        values = vars(test.p_values)
        if test.significant.changed:
            key = "now_significant" if test.significant.after else "no_longer_significant"
            yield _Statement(prose.say(f"changes.{key}", level=f"{100 * test.alpha:g}%", **values), "alert")
        elif prose.numbers.p(test.p_values.before) == prose.numbers.p(test.p_values.after):
            yield _Statement(prose.say("changes.same_p_value", **values), "steady")
        else:
            yield _Statement(prose.say("changes.p_value", **values), "drift")


def _trend(wording: Wording, changes: Changes, analysis: str | None) -> Figure:
    days = np.array([to_days(point.as_of) for point in changes.trend], dtype=float)
    name = score_name(changes.score.set, changes.score.metric) if changes.score else None
    panels = [_panel(days, "Rows used", "integer", [point.rows for point in changes.trend])]
    if name:
        panels.insert(0, _panel(days, capitalized(name), "linear", [point.score for point in changes.trend]))
    plot = Plot(tuple(panels), len(panels), 1.7)
    return wording.figure("trend", plot, "changes.trend", score=name, count=len(days), analysis=analysis)


def _panel(days: Floats, label: str, scale: Literal["linear", "integer"], values: Sequence[float]) -> Panel:
    """The axis takes in zero, so that a small change looks small."""
    y = np.array(values, dtype=float)
    low, high = 1.1 * float(np.nanmin(y, initial=0)), 1.1 * float(np.nanmax(y, initial=0))
    axis = Axis(label, scale, limits=(low, high) if low < high else None)
    return Panel(Axis("Run date", "date"), axis, (Line(days, y, "fit", markers=True),))
