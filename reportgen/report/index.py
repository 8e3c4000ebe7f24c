"""The index of a batch: what needs attention, then every group's numbers and their course, with links to its files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from pathlib import PurePosixPath
from typing import Literal, get_args
from urllib.parse import quote

import numpy as np
from markupsafe import Markup

from reportgen.document.blocks import (
    Block,
    Bullets,
    Callout,
    Document,
    Figure,
    Heading,
    Paragraph,
    TableColumn,
    Tabular,
)
from reportgen.document.plots import Axis, Ink, Layer, Panel, Plot, Points, Rule, Segments
from reportgen.document.text import Inline, Link, Styled, Text, capitalized, plain
from reportgen.report.assemble import look_of
from reportgen.report.context import Wording
from reportgen.report.names import finding_names, score_name, under
from reportgen.report.numbers import MISSING
from reportgen.results.groups import GroupSummary, Headline, Status
from reportgen.spec.job import Job
from reportgen.spec.parameters import GROUP

_PROBLEMS_ON_TOP = 8
_MOST_RESULT_COLUMNS = 4
_AT_EACH_END = 12  # of a forest plot
_BARS = "▁▂▃▄▅▆▇"


class Index(Wording):
    def __init__(self, job: Job, groups: Sequence[GroupSummary]) -> None:
        super().__init__(job)
        self.groups = sorted(groups, key=lambda group: get_args(Status).index(group.status))
        self.headlines = [headline for group in groups for headline in group.headlines]
        # The coefficient that leads in most groups, in the first analysis that has any.
        leading = Counter(term for headline in self.headlines for term in list(headline.estimates)[:1])
        order = list(job.analyses)
        self.term = min(leading, key=lambda term: (order.index(term.analysis), -leading[term]), default=None)

    def say(self, key: str, /, **facts: object) -> Text:
        return super().say(key, by=self.job.batch_label, **facts)

    def document(self) -> Document:
        spec, look, problems = self.job.spec, look_of(self.job), self._problems()
        first, rest = problems[:_PROBLEMS_ON_TOP], problems[_PROBLEMS_ON_TOP:]
        blocks: list[Block] = [Paragraph(self._overview())]
        if first:
            more = [self.paragraph("index.more_problems", count=len(rest))] if rest else []
            tone: Literal["failure", "warning"] = "failure" if any(one.problems for one in self.groups) else "warning"
            blocks.append(Callout(tone, self.say("index.attention"), (Bullets.of(first), *more)))
        long = len(self.groups) > 2 * _AT_EACH_END
        blocks += [*self._forest(), self._table()] if long else [self._table(), *self._forest()]
        if rest:
            blocks += [Heading(self.say("index.further"), id="problems"), Bullets.of(rest)]
        date = self.prose.date(self.job.as_of) if spec.date is None else spec.date
        return Document(
            title=self._title(),
            subtitle=self._for_all(spec.subtitle or ""),
            authors=tuple(spec.author),
            details=tuple(filter(None, (spec.affiliation, date))),
            blocks=tuple(blocks),
            created=self.job.created,
            look=replace(look, wide=True),
        )

    def summary(self) -> list[str]:
        """The title, the verdict and the first problems, as plain text."""
        problems = list(map(plain, self._problems()))
        if rest := problems[_PROBLEMS_ON_TOP:]:
            problems[_PROBLEMS_ON_TOP:] = [plain(self.say("index.more_in_index", count=len(rest)))]
        return [f"{self._title()}, {self.job.as_of}", plain(self._overview()), *problems]

    def _title(self) -> str:
        responses = {headline.response for headline in self.headlines if headline.response}
        subject = responses.pop() if len(responses) == 1 else None
        return self._for_all(self.job.spec.title or "") or plain(self.say("index.title", subject=subject))

    def _for_all(self, title: str) -> str:
        """From "Sales at ${group}", or "Sales at shop ${group}", "Sales at each shop"."""
        by, each = self.job.batch_label, plain(self.say("index.each"))
        for typed in (f"{by} {GROUP}", f"{by.lower()} {GROUP}", f"{capitalized(by)} {GROUP}", GROUP):
            title = capitalized(each) + title[len(typed) :] if title.startswith(typed) else title
            title = title.replace(typed, each)
        return title

    def _overview(self) -> Text:
        count = Counter(group.status for group in self.groups)
        named = {status: [self._name(group) for group in self.groups if group.status == status] for status in count}
        return self.say(
            "index.overview",
            total=len(self.groups) - count["waiting"] - count["retired"],
            built=sum(bool(group.files) and group.status != "incomplete" for group in self.groups),
            unmet=count["unmet"],
            troubled=len(self.groups) - count["built"] - count["waiting"] - count["retired"],
            checked=any(own.spec.expect.model_dump(exclude_defaults=True) for own in self.job.analyses.values()),
            waiting=named.get("waiting", []),
            retired=count["retired"],
        )

    def _problems(self) -> list[Text]:
        """One item for each reason, with the groups that share it."""
        numbered = any(self.job.group_label(group.group)[:1].isdigit() for group in self.groups)
        sharing: dict[str, list[Markup]] = {}
        for group in self.groups:
            if problem := " ".join((*group.problems, *group.alerts)):
                sharing.setdefault(problem, []).append(self._name(group))
        return [
            self.say(
                "index.problem",
                groups=names,
                everyone=len(names) == len(self.groups) > 1,
                problem=problem,
                numbered=numbered,
            )
            for problem, names in sharing.items()
        ]

    def _name(self, group: GroupSummary) -> Markup:
        markup = Markup('<a href="{address}">{label}</a>' if group.files else "{label}")
        return markup.format(label=self.job.group_label(group.group), address=_address(group))

    def _table(self) -> Tabular:
        groups, numbers = self.groups, self.numbers
        columns: list[tuple[TableColumn, list[Text]]] = []

        def add(header: str, cells: Sequence[Text | str | None], numeric: bool = False) -> None:
            """A column with nothing in it is left out."""
            if any(cells):
                blank: Text = (MISSING,) if numeric else ()
                texts = [(cell,) if isinstance(cell, str) else cell for cell in (cell or blank for cell in cells)]
                columns.append((TableColumn((header,), "decimal" if numeric else "left"), texts))

        def add_course(courses: Sequence[Sequence[float]]) -> None:
            add("Change", list(map(self._change, courses)), numeric=True)
            add("Trend", [bars and (Styled("subscript", (bars,)),) for bars in map(_sparkline, courses)])

        labels = [(self.job.group_label(group.group),) for group in groups]
        names = [(Link(_address(g), label),) if g.files else label for g, label in zip(groups, labels, strict=True)]
        add(self.job.batch_label, names)
        statuses = {status: self.say(f"index.{status}") for status in get_args(Status)}
        add("Status", [statuses[group.status] for group in groups])
        rows = [{headline.rows for headline in group.headlines} for group in groups]
        header = "Fewest rows" if any(len(own) > 1 for own in rows) else "Rows"
        add(header, [numbers.count(min(own)) if own else None for own in rows], numeric=True)
        results = [dict(self._results(group.headlines)) for group in groups]
        measures = list(dict.fromkeys(key for own in results for key in own))
        for place, header in enumerate(measures[:_MOST_RESULT_COLUMNS]):
            cells, courses = zip(*(own.get(header, (None, ())) for own in results), strict=True)
            add(header, cells, numeric=True)
            add_course(courses if place == 0 else ())
        if term := self.term:
            found = [next((h for h in group.headlines if term in h.estimates), None) for group in groups]
            header = _joined({term.analysis: term.label})
            add(header, [numbers.number(h.estimates[term].value) if h else None for h in found], numeric=True)
            add_course([(*h.earlier_estimates.get(term, ()), h.estimates[term].value) if h else () for h in found])
        add("Selected model", [_joined({h.analysis: h.winner for h in group.headlines}) for group in groups])
        add("Findings", [self._findings(group.headlines) for group in groups])
        add("Files", [_links(group) if len(group.files) > 1 else None for group in groups])
        headers, cells = zip(*columns, strict=True)
        days = sorted({group.last_run for group in groups if group.last_run})
        since = self.prose.date(days[0]) if len(days) == 1 else None
        trends = any(plain(column.header) == "Trend" for column in headers)
        note = self.say("index.note", term=self.term, compared=bool(days), since=since, trends=trends)
        return Tabular("groups", (), headers, tuple(zip(*cells, strict=True)), note)

    def _change(self, course: Sequence[float]) -> str | None:
        """To the places of the number beside it."""
        if len(course) < 2 or not isfinite(change := course[-1] - course[-2]):
            return None
        now = self.numbers.number(course[-1])
        text = self.numbers.fixed(change, len(now.partition(".")[2])) if "×" not in now else self.numbers.number(change)
        return f"+{text}" if change > 0 and text.strip("0.") else text

    def _results(self, headlines: Sequence[Headline]) -> Iterator[tuple[str, tuple[str, Sequence[float]]]]:
        """Each analysis's one number, if it has one, and its course, under its column's header."""
        for headline in headlines:
            if headline.scored and headline.score is not None:
                header = _joined({headline.analysis: capitalized(score_name(*headline.scored))})
                yield header, (self.numbers.number(headline.score), (*headline.earlier_scores, headline.score))
            elif headline.p_value is not None:
                yield _joined({headline.analysis: "p"}), (self.numbers.p_value(headline.p_value), ())

    def _findings(self, headlines: Sequence[Headline]) -> str:
        names = {headline.analysis: ", ".join(finding_names(self.prose, headline.findings)) for headline in headlines}
        return capitalized(names[""]) if "" in names else _joined(names)

    def _forest(self) -> Iterator[Figure]:
        if (term := self.term) is None:
            return
        found = [(h.estimates[term], group) for group in self.groups for h in group.headlines if term in h.estimates]
        found = sorted((pair for pair in found if isfinite(pair[0].value)), key=lambda pair: -pair[0].value)
        if len(found) < 2:
            return
        shown = found if len(found) <= 2 * _AT_EACH_END else [*found[:_AT_EACH_END], *found[-_AT_EACH_END:]]
        value, low, high = np.array([(one.value, one.low, one.high) for one, _ in shown]).T
        y, troubled = np.arange(len(shown), dtype=float), np.array([group.status != "built" for _, group in shown])
        layers: list[Layer] = [Rule(x=0.0)]
        marks: dict[Ink, str | None] = {"fit": None, "alert": plain(self.say("index.changed"))}
        for own, (ink, label) in zip((~troubled, troubled), marks.items(), strict=True):
            if own.any():
                layers.append(Segments(low[own], y[own], ink, x_end=high[own], y_end=y[own]))
                layers.append(Points(value[own], y[own], ink, label, True))
        names = Axis(categories=tuple(self.job.group_label(group.group) for _, group in shown))
        plot = Plot((Panel(Axis(term.label), names, tuple(layers)),), row_height=0.7 + 0.18 * len(shown))
        facts = {"count": len(found), "each_end": 0 if shown is found else _AT_EACH_END, "intervals": any(low < high)}
        median = float(np.median([one.value for one, _ in found]))
        yield self.figure("forest", plot, "index.forest", term=term, median=median, **facts)


def _sparkline(course: Sequence[float]) -> str:
    """The scale takes in zero, so that a small change looks small."""
    known = [value for value in course if isfinite(value)]
    if len(known) < 3 or (low := min(*known, 0)) == (high := max(*known, 0)):
        return ""
    return "".join(_BARS[round((len(_BARS) - 1) * (v - low) / (high - low))] if isfinite(v) else "·" for v in course)


def _joined(by_analysis: Mapping[str, str | None]) -> str:
    return "; ".join(under(name, text) for name, text in by_analysis.items() if text)


def _links(group: GroupSummary) -> Text:
    parts: list[Inline] = []
    for name in group.files:
        parts += ["\u00a0", Link(f"./{quote(name)}", (PurePosixPath(name).suffix.removeprefix(".").upper(),))]
    return tuple(parts[1:])


def _address(group: GroupSummary) -> str:
    """Of the page that a browser shows best."""
    return "./" + quote(min(group.files, key=lambda name: not name.endswith(".html"), default=""))
