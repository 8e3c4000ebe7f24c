"""The index of a batch: each group's rows, score, findings and status, with links to its files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from reportgen.document.blocks import Block, Bullets, Callout, Document, Heading, Paragraph, TableColumn, Tabular
from reportgen.document.text import Inline, Link, Text, capitalized, plain
from reportgen.report.assemble import look_of
from reportgen.report.names import finding_names, score_name
from reportgen.report.numbers import MISSING, Numbers
from reportgen.report.prose import Prose
from reportgen.results.groups import GroupSummary
from reportgen.spec.job import Job
from reportgen.spec.parameters import GROUP

_PROBLEMS_ON_TOP = 6


def index_of(job: Job, groups: Sequence[GroupSummary]) -> Document:
    spec, look = job.spec, look_of(job)
    numbers = Numbers(spec.report.digits)
    prose = Prose(numbers, {"by": job.batch_label}, look.templates)
    overview = prose.say(
        "index.overview",
        total=len(groups),
        built=sum(group.status in ("built", "unmet") for group in groups),
        unmet=sum(group.status == "unmet" for group in groups),
        checked=bool(spec.expect.model_fields_set),
    )
    titles = [title for title in (spec.title, spec.subtitle) if title and GROUP not in title]
    title, *subtitles = (*titles, plain(prose.say("index.title")))
    date = plain(prose.say("titles.date", date=job.as_of)) if spec.date is None else spec.date
    return Document(
        title=title,
        subtitle=" · ".join(subtitles),
        authors=tuple(spec.author),
        details=tuple(filter(None, (spec.affiliation, date))),
        blocks=(
            Paragraph(overview),
            *_around(_table(job, prose, numbers, groups), prose, _problems(job, prose, groups)),
        ),
        created=job.created,
        look=look,
    )


def _problems(job: Job, prose: Prose, groups: Sequence[GroupSummary]) -> list[tuple[Block, ...]]:
    """One item for each reason, with the groups that share it. Failed groups come first."""
    sharing: dict[str, list[str]] = {}
    for group in sorted(groups, key=lambda group: group.status != "failed"):
        for problem in group.problems:
            sharing.setdefault(problem, []).append(job.group_label(group.group))
    return [
        (Paragraph(prose.say("index.problem", groups=names, everyone=len(names) == len(groups) > 1, problem=problem)),)
        for problem, names in sharing.items()
    ]


def _around(table: Tabular, prose: Prose, problems: list[tuple[Block, ...]]) -> Iterator[Block]:
    """A long list of problems must not push the table out of sight."""
    first, rest = tuple(problems[:_PROBLEMS_ON_TOP]), tuple(problems[_PROBLEMS_ON_TOP:])
    if first:
        more = (Paragraph(prose.say("index.more_problems", count=len(rest))),) if rest else ()
        yield Callout("failure", prose.say("index.attention"), (Bullets(first), *more))
    yield table
    if rest:
        yield from (Heading(prose.say("index.further"), id="problems"), Bullets(rest))


def _table(job: Job, prose: Prose, numbers: Numbers, groups: Sequence[GroupSummary]) -> Tabular:
    headlines = [group.headline for group in groups]
    scored = dict.fromkeys((headline.set, headline.metric) for headline in headlines if headline)
    columns: dict[TableColumn, list[Text]] = {}

    def add(header: str, cells: Sequence[Text | str | None], numeric: bool = False) -> None:
        if any(cells):
            column = TableColumn((header,), "decimal" if numeric else "left")
            blank = (MISSING,) if numeric else ()
            columns[column] = [((cell,) if isinstance(cell, str) else cell) if cell else blank for cell in cells]

    add(job.batch_label, [_name(job, group) for group in groups])
    add("Rows", [numbers.count(h.rows) if h else None for h in headlines], numeric=True)
    for key in scored:
        cells = [numbers.number(h.score) if h and (h.set, h.metric) == key else None for h in headlines]
        add(capitalized(score_name(*key)), cells, numeric=True)
    add("Selected model", [h.winner if h else None for h in headlines])
    add("Findings", [capitalized(", ".join(finding_names(prose, h.findings))) if h else None for h in headlines])
    add("Status", [prose.say(f"index.{group.status}") for group in groups])
    add("Files", [tuple(_links(group))[1:] for group in groups])
    return Tabular("groups", (), tuple(columns), tuple(zip(*columns.values(), strict=True)))


def _name(job: Job, group: GroupSummary) -> Text:
    label = (job.group_label(group.group),)
    return (Link(_address(group.files[0]), label),) if group.files else label


def _links(group: GroupSummary) -> Iterator[Inline]:
    for name in group.files:
        yield from (" ", Link(_address(name), (PurePosixPath(name).suffix[1:].upper(),)))


def _address(name: str) -> str:
    return f"./{quote(name)}"
