"""The index of a batch: each group's rows, score, findings and status, with links to its files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from reportgen.document.blocks import Block, Bullets, Callout, Document, Heading, Paragraph, TableColumn, Tabular
from reportgen.document.text import Link, Text, capitalized, plain
from reportgen.report.assemble import look_of
from reportgen.report.context import sentences
from reportgen.report.names import finding_names, score_name
from reportgen.report.numbers import MISSING, Numbers
from reportgen.report.prose import Prose
from reportgen.results.groups import GroupSummary, Headline
from reportgen.spec.job import Job
from reportgen.spec.parameters import GROUP

_PROBLEMS_ON_TOP = 6
_MOST_RESULT_COLUMNS = 4


def index_of(job: Job, groups: Sequence[GroupSummary]) -> Document:
    spec, look = job.spec, look_of(job)
    numbers = Numbers(spec.report.digits)
    prose = Prose(numbers, {"by": job.batch_label}, look.templates)
    overview = prose.say(
        "index.overview",
        total=len(groups),
        built=sum(group.status in ("built", "unmet") for group in groups),
        unmet=sum(group.status == "unmet" for group in groups),
        checked=any(own.spec.expect.model_dump(exclude_defaults=True) for own in job.analyses.values()),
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
    """One item for each reason, with the groups that share it. Groups with no report come first."""
    sharing: dict[str, list[str]] = {}
    for group in sorted(groups, key=lambda group: group.status not in ("failed", "absent")):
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
    columns: dict[TableColumn, list[Text]] = {}

    def add(header: str, cells: Sequence[Text | str | None], numeric: bool = False) -> None:
        """A column with nothing in it is left out."""
        if any(cells):
            blank: Text = (MISSING,) if numeric else ()
            texts = [(cell,) if isinstance(cell, str) else cell for cell in (cell or blank for cell in cells)]
            columns[TableColumn((header,), "decimal" if numeric else "left")] = texts

    add(job.batch_label, [_name(job, group) for group in groups])
    rows = [{headline.rows for headline in group.headlines} for group in groups]
    header = "Fewest rows" if any(len(own) > 1 for own in rows) else "Rows"
    add(header, [numbers.count(min(own)) if own else None for own in rows], numeric=True)
    results = [dict(_results(numbers, group.headlines)) for group in groups]
    for header in list(dict.fromkeys(header for own in results for header in own))[:_MOST_RESULT_COLUMNS]:
        add(header, [own.get(header) for own in results], numeric=True)
    add("Selected model", [_joined({h.analysis: h.winner for h in group.headlines}) for group in groups])
    add("Findings", [_findings(prose, group.headlines) for group in groups])
    add("Status", [prose.say(f"index.{group.status}") for group in groups])
    add("Files", [_links(group) for group in groups])
    return Tabular("groups", (), tuple(columns), tuple(zip(*columns.values(), strict=True)))


def _results(numbers: Numbers, headlines: Sequence[Headline]) -> Iterator[tuple[str, str]]:
    """Each analysis's one number, if it has one, under its column's header."""
    for headline in headlines:
        if headline.scored and headline.score is not None:
            header = _joined({headline.analysis: capitalized(score_name(*headline.scored))})
            yield header, numbers.number(headline.score)
        elif headline.p_value is not None:
            yield _joined({headline.analysis: "p"}), numbers.p_value(headline.p_value)


def _findings(prose: Prose, headlines: Sequence[Headline]) -> str:
    names = {headline.analysis: ", ".join(finding_names(prose, headline.findings)) for headline in headlines}
    return capitalized(names[""]) if "" in names else _joined(names)


def _joined(by_analysis: Mapping[str, str | None]) -> str:
    return "; ".join(f"{name}: {text}" if name else text for name, text in by_analysis.items() if text)


def _name(job: Job, group: GroupSummary) -> Text:
    label = (job.group_label(group.group),)
    return (Link(_address(group.files[0]), label),) if group.files else label


def _links(group: GroupSummary) -> Text:
    formats = {name: PurePosixPath(name).suffix.removeprefix(".").upper() for name in group.files}
    return sentences((Link(_address(name), (format,)),) for name, format in formats.items()).text


def _address(name: str) -> str:
    return f"./{quote(name)}"
