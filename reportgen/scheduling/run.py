"""Runs that go beyond one report: batches, and reports that keep a history."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen import pipeline
from reportgen.errors import InputError, OutputError
from reportgen.outcome import Outcome
from reportgen.output import write_files
from reportgen.renderer import Renderer
from reportgen.scheduling.batch import BatchRun
from reportgen.scheduling.history import History
from reportgen.spec.job import Job

if TYPE_CHECKING:
    import pandas as pd


def run(
    job: Job,
    formats: Sequence[str],
    out: Path,
    history: Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[str], None] | None = None,
    *,
    frame: pd.DataFrame | None = None,
    renderer: Renderer | None = None,
    overwrite: bool = False,
) -> Outcome:
    """`progress` takes a batch's log lines. Where it is given and stderr is a terminal, a bar replaces them."""
    if job.spec.batch:
        batch = BatchRun(job, pipeline.read_all(job, frame), formats, out, history, overwrite)
        return batch.run(scheduler, workers, progress, renderer or Renderer())
    if scheduler:
        with job.locating():
            raise InputError('--scheduler shares out the groups of a batch. Add "batch: COLUMN", or leave it out.')
    if history is None:
        return pipeline.build(job, formats, out, frame=frame, renderer=renderer, overwrite=overwrite)
    protected = pipeline.check_destination(job, formats, out, overwrite)
    series = History(job, history)
    sources = pipeline.read_all(job, frame)
    results, entry = series.past().followed_by(pipeline.study_all(job, sources, dated=True))
    outcome = pipeline.render(job, results, formats, renderer=renderer)
    outcome = replace(outcome, written=write_files(out, outcome.files, protected, overwrite))
    # The history follows the report, so that no change is recorded that nobody was told of.
    if entry and outcome.written:
        try:
            series.add(entry)
        except OutputError as error:
            outcome.errors.append(error)
    return outcome
