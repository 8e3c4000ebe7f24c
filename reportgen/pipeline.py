"""Spec, dataset, analysis, document, files: the whole of one report."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.analyses.regression.study import analyse
from reportgen.data import Sources, prepare
from reportgen.document.blocks import Attachment, Block
from reportgen.errors import InputError
from reportgen.progress import stage
from reportgen.renderer import Rendered, Renderer, pages_among
from reportgen.report.assemble import assemble
from reportgen.report.rscript import r_script
from reportgen.results.analysis import Analysis
from reportgen.results.store import to_attachment, to_json
from reportgen.spec.job import Job
from reportgen.workers import reuse_freed_memory


def study(job: Job, sources: Sources) -> Analysis:
    reuse_freed_memory()
    # With one thread, sums are taken in one order, so the last digits do not depend on the number of cores.
    with job.locating(), threadpool_limits(1, "blas"):
        dataset = prepare(job, sources)
        stage("Fitting and checking the models")
        return analyse(job.spec, dataset)


def render(
    job: Job,
    analysis: Analysis,
    formats: Sequence[str],
    opening: Sequence[Block] = (),
    extras: Mapping[str, Any] = {},
    stem: str | None = None,
    renderer: Renderer | None = None,
) -> Rendered:
    stem = stem or job.stem
    plain: dict[str, Callable[[], bytes]] = {
        "json": lambda: to_json(analysis, extras),
        "r": lambda: r_script(job, analysis).encode(),
        "csv": lambda: _predictions(analysis),
    }
    with job.locating():
        files = {f"{stem}.{format}": plain[format]() for format in formats if format in plain}
        if not (pages := pages_among(formats)):
            return Rendered(files)
        stage("Writing the report")
        document = assemble(job, analysis, opening)
        if "pdf" in pages:
            document = replace(document, attachments=_attachments(job, to_attachment(analysis, extras)))
        stage("Laying out the pages")
        printed = (renderer or Renderer()).pages(document, pages, stem)
    return Rendered(printed.files | files, printed.errors)


def _attachments(job: Job, results: bytes) -> tuple[Attachment, ...]:
    return (
        Attachment("spec.yaml", job.public_text.encode(), "The spec that this report was built from"),
        Attachment("results.json", results, "Every number of this report, unrounded"),
    )


def _predictions(analysis: Analysis) -> bytes:
    if analysis.predictions is None:
        raise InputError('the csv format holds predictions, but the spec has no "predict" key. Add one.')
    from reportgen.results.spreadsheet import to_csv

    return to_csv(analysis.predictions)
