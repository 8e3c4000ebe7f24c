"""From results to a document."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.document.blocks import Block, Document, Figure, Heading, Look, Tabular
from reportgen.document.text import plain
from reportgen.report.author.assets import read_image, read_text
from reportgen.report.context import Context
from reportgen.report.numbering import numbered
from reportgen.report.outline import outline
from reportgen.results.analysis import Analysis
from reportgen.spec.job import Job

# With this many tables and figures a report runs to about ten pages, and a reader wants a contents list.
_LONG_REPORT = 22


def assemble(job: Job, analysis: Analysis, opening: Sequence[Block] = ()) -> Document:
    spec = job.spec
    look = look_of(job)
    context = Context(analysis, job)
    parts = outline(context)
    abstract, blocks = numbered(parts.abstract, [*opening, *parts.blocks])
    long = sum(isinstance(block, Figure | Tabular) for block in blocks) >= _LONG_REPORT
    sections = sum(isinstance(block, Heading) and block.level == 1 for block in blocks)
    date = spec.date if spec.date is not None else plain(context.say("titles.date", date=job.as_of))
    return Document(
        title=spec.title or plain(context.say("titles.report")),
        subtitle=spec.subtitle or "",
        authors=tuple(spec.author),
        details=tuple(filter(None, (spec.affiliation, spec.course, date))),
        abstract=abstract,
        blocks=blocks,
        created=job.created,
        contents=long and sections > 3 if spec.report.contents is None else spec.report.contents,
        look=look,
    )


def look_of(job: Job) -> Look:
    report = job.spec.report
    return Look(
        paper=report.paper,
        font_size=report.font_size,
        line_spacing=report.line_spacing,
        logo=read_image(job, report.logo, ("report", "logo")) if report.logo else None,
        css=read_text(job, report.css, ("report", "css")) if report.css else "",
        templates=job.templates,
    )
