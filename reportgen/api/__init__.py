"""The Python API: the same pipeline as the command, with DataFrames in and out."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import pipeline
from reportgen.api.report import FileName, Report, format_named
from reportgen.errors import InputError
from reportgen.outcome import Outcome
from reportgen.spec.job import Job
from reportgen.spec.load import load

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Report", "build", "run"]


def build(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None = None,
    *,
    params: Mapping[str, object] | None = None,
    as_of: date | None = None,
) -> Report:
    """Run the analysis of a spec, given as a file or a dict. `data` replaces the spec's rows. Nothing is written."""
    job, frame = _job(spec, data, params, as_of)
    if job.spec.batch:
        with job.locating():
            raise InputError("a batch is many reports. Write them with reportgen.run(spec, out=...).", ("batch",))
    return Report(job, pipeline.study_all(job, pipeline.read_all(job, frame)))


def run(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None = None,
    *,
    out: FileName | None = None,
    formats: Sequence[str] | None = None,
    params: Mapping[str, object] | None = None,
    as_of: date | None = None,
    history: FileName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Outcome:
    """Do what `reportgen build` does, batches and history included."""
    job, frame = _job(spec, data, params, as_of)
    wanted = [formats] if isinstance(formats, str) else formats or job.spec.report.formats
    wanted, folder = list(dict.fromkeys(map(format_named, wanted))), Path(out or job.folder)
    if not (job.spec.batch or history or scheduler):
        return pipeline.build(job, wanted, folder, frame=frame, overwrite=overwrite)
    from reportgen.scheduling.run import run as run_scheduled

    return run_scheduled(
        job,
        wanted,
        folder,
        frame=frame,
        overwrite=overwrite,
        history=Path(history) if history else None,
        workers=workers,
        scheduler=scheduler,
    )


def _job(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None,
    params: Mapping[str, object] | None,
    as_of: date | None,
) -> tuple[Job, pd.DataFrame | None]:
    path, frame = (Path(data), None) if isinstance(data, str | PathLike) else (None, data)
    new: dict[str, pd.DataFrame] = {}
    source = _without_frames(spec, new) if isinstance(spec, Mapping) else Path(spec)
    job = load(source, params=params or {}, data=path, as_of=as_of, has_frame=frame is not None)
    return replace(job, new_frames=new), frame


def _without_frames(spec: Mapping[str, Any], new: dict[str, pd.DataFrame], analysis: str = "") -> dict[str, Any]:
    """A spec holds only text, so each DataFrame under `predict` moves to `new`, by its analysis's name."""
    spec = dict(spec)
    pandas = sys.modules.get("pandas")  # it is slow to import, and a caller with a DataFrame has it already
    if pandas and isinstance(spec.get("predict"), pandas.DataFrame):
        new[analysis], spec["predict"] = spec["predict"], "a DataFrame, left out here"
    if not analysis and isinstance(parts := spec.get("analyses"), Mapping):
        spec["analyses"] = {
            name: _without_frames(own, new, str(name)) if isinstance(own, Mapping) else own
            for name, own in parts.items()
        }
    return spec
