"""Build what a job asks for, one report or a batch, and write it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.data import Sources, read
from reportgen.errors import InputError, OutputError, ReportgenError
from reportgen.output import write_files
from reportgen.pipeline import render
from reportgen.renderer import Renderer
from reportgen.scheduling.assets import inputs_of
from reportgen.scheduling.outcome import Outcome
from reportgen.scheduling.report import compose
from reportgen.spec.job import Job

if TYPE_CHECKING:
    import pandas as pd


def run(
    job: Job,
    formats: Sequence[str],
    out: Path,
    *,
    frame: pd.DataFrame | None = None,
    history: Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[str], None] | None = None,
    renderer: Renderer | None = None,
) -> Outcome:
    """`progress` takes a batch's log lines. Where it is given and stderr is a terminal, a bar replaces them."""
    with job.locating():
        if scheduler and not job.spec.batch:
            raise InputError('--scheduler shares out the groups of a batch. Add "batch: COLUMN", or leave it out.')
        sources = read(job, frame)
    if not job.spec.batch:
        return _single(job, sources, formats, out, history, renderer)
    from reportgen.scheduling.batch import Batch

    return Batch(job, sources, formats, out, history).run(scheduler, workers, progress)


def _single(
    job: Job, sources: Sources, formats: Sequence[str], out: Path, history: Path | None, renderer: Renderer | None
) -> Outcome:
    series = None
    if history:
        from reportgen.scheduling.history import Series

        series = Series.of(job, history)
    composed = compose(job, sources, series.past(job.as_of) if series else None)
    rendered = render(job, composed.analysis, formats, composed.opening, composed.extras, renderer=renderer)
    written = write_files(out, rendered.files, inputs_of(job))
    errors: list[ReportgenError] = [*rendered.errors]
    # The history follows the report, so that no change is recorded that nobody was told of.
    if series and composed.entry and written:
        try:
            series.add(composed.entry)
        except OutputError as error:
            errors.append(error)
    return Outcome(written, list(composed.failures), errors, composed.analysis)
