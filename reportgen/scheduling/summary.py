"""A run in a few lines, for mail, chat or a CI job's page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from reportgen import writers
from reportgen.analyses import kind_of
from reportgen.document.blocks import Bullets, Document, Paragraph
from reportgen.document.text import plain
from reportgen.outcome import Outcome
from reportgen.output import write_files
from reportgen.report.context import Context, Wording
from reportgen.report.names import under
from reportgen.spec.job import Job


def summary_of(job: Job, outcome: Outcome) -> list[str]:
    """The title, the verdict and then the points."""
    errors = list(map(str, outcome.errors))
    if outcome.results is None:
        return [*outcome.summary, *errors]
    points = [*errors, *outcome.failures, *outcome.alerts]
    verdict = plain(Wording(job).say("index.verdict", count=len(points), day=job.as_of.isoformat()))
    for name, analysis in outcome.results.analyses.items():
        chapter = kind_of(job.analyses[name].spec).chapter(Context(analysis, job.analyses[name]))
        for finding in chapter.finding(chapter.context)[:1] if chapter.summarized else ():
            points.append(under(name, plain(finding)))
    return [job.spec.title or job.stem, verdict, *points]


def deliver(lines: Sequence[str], path: Path, protected: Iterable[Path], overwrite: bool) -> None:
    title, verdict, *points = (" ".join(line.split()) for line in lines)
    content = "\n".join([title, "", verdict, *(f"- {point}" for point in points), ""]).encode()
    if path.suffix.lower() == ".md":
        blocks = (Paragraph((verdict,)), Bullets.of((point,) for point in points))
        (content,) = writers.write("md", Document(title, blocks, datetime.fromtimestamp(0, UTC)), path.stem).values()
    if str(path) == "-":
        click.echo(content, nl=False)
    else:
        write_files(path.parent, {path.name: content}, protected, overwrite)
