"""From results to a document."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from reportgen.document.blocks import Block, Document, Figure, Heading, Look, Tabular
from reportgen.document.text import plain
from reportgen.report import notices
from reportgen.report.author.assets import read_image, read_text
from reportgen.report.author.bibliography import Bibliography
from reportgen.report.chapter import Chapter
from reportgen.report.context import Wording
from reportgen.report.numbering import numbered
from reportgen.report.outline import Outline
from reportgen.report.sections import appendix
from reportgen.results.analysis import Results
from reportgen.spec.job import Job

# With this many tables and figures a report runs to about ten pages, and a reader wants a contents list.
_LONG_REPORT = 22
_LONG_ON_SCREEN = 6  # about five screens
# As in "Exercise 9", "Q2", "3. Results" and "(b)".
_OWN_NUMBER = re.compile(r"(?i:ex|exercise|q|question|problem|part|task)(\.? ?\d| [A-Za-z]\b)|\d{1,2}[.):]|\(?[a-z]\)")


def assemble(job: Job, results: Results, chapters: Mapping[str, Chapter], script: Callable[[], str]) -> Document:
    spec, look, wording = job.spec, look_of(job), Wording(job)
    wording.prose.check_overrides()
    bibliography = Bibliography(job, wording.prose) if spec.report.bibliography else None
    citable = bibliography.entries if bibliography else None
    outline = Outline(job, chapters, appendix.build(job, results, script), citable)
    body = [*notices.opening(job, results), *outline.blocks]
    parts = bibliography.cite(outline.abstract, body) if bibliography else (outline.abstract, body)
    abstract, blocks = numbered(*parts, headings=_numbers_headings(job, body))
    exhibits = sum(isinstance(block, Figure | Tabular) for block in blocks)
    sections = sum(isinstance(block, Heading) and block.level == 1 for block in blocks)
    date = spec.date if spec.date is not None else wording.prose.date(job.as_of)
    lone = chapters.get("")
    return Document(
        title=spec.title or plain(lone.title(lone.context) if lone else wording.say("titles.several")),
        subtitle=spec.subtitle or "",
        authors=tuple(spec.author),
        details=tuple(filter(None, (spec.affiliation, spec.course, date))),
        abstract=abstract,
        blocks=blocks,
        created=job.created,
        contents=exhibits >= _LONG_REPORT and sections > 3 if spec.report.contents is None else spec.report.contents,
        screen_contents=exhibits >= _LONG_ON_SCREEN and sections > 3 and spec.report.contents is None,
        look=look,
    )


def _numbers_headings(job: Job, blocks: Iterable[Block]) -> bool:
    if job.spec.report.numbered is not None:
        return job.spec.report.numbered
    titles = (plain(block.text) for block in blocks if isinstance(block, Heading) and block.level == 1)
    return not any(_OWN_NUMBER.match(title) for title in titles)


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
