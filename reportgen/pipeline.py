"""Spec, dataset, analysis, document, files: the whole of one report."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen import writers
from reportgen.analysis.study import analyse
from reportgen.data import Sources, prepare
from reportgen.document.blocks import Attachment, Block
from reportgen.drawing.easel import Easel
from reportgen.errors import InputError, OutputError
from reportgen.progress import stage
from reportgen.report.assemble import assemble
from reportgen.report.rscript import r_script
from reportgen.results.analysis import Analysis
from reportgen.results.store import to_attachment, to_json
from reportgen.spec.job import Job
from reportgen.workers import reuse_freed_memory


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    errors: list[OutputError]  # a format that cannot be made does not cost the others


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
    easel: Easel | None = None,
) -> Rendered:
    stem = stem or job.stem
    plain: dict[str, Callable[[], bytes]] = {
        "json": lambda: to_json(analysis, extras),
        "r": lambda: r_script(job, analysis).encode(),
        "csv": lambda: _predictions(analysis),
    }
    with job.locating():
        rendered = Rendered({f"{stem}.{format}": plain[format]() for format in formats if format in plain}, [])
        pages = [format for format in formats if format not in plain]
        if not pages:
            return rendered
        stage("Writing the report")
        document = assemble(job, analysis, opening)
        kinds = dict.fromkeys(writers.PICTURES[format] for format in pages)
        drawn = {kind: (easel or Easel()).start(document, kind) for kind in kinds}
        attachments = _attachments(job, to_attachment(analysis, extras)) if "pdf" in pages else ()
        for format in pages:
            stage(f"Laying out the {format} file")
            try:
                if easel and easel.executor:  # there is time to spare while the other process draws
                    writers.warm_up(format)
                finished = replace(drawn[writers.PICTURES[format]](), attachments=attachments)
                rendered.files.update(writers.write(format, finished, stem))
            except OutputError as error:
                rendered.errors.append(error)
    return rendered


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
