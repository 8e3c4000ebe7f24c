"""Spec, rows, results, document, files: the whole of one report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from reportgen.analyses import kind_of
from reportgen.data import Dataset, OpenSource, Sources, prepare, refuse_unknown_variables
from reportgen.document.blocks import Attachment, Document
from reportgen.errors import InputError
from reportgen.expectations import check_expectations, min_rows_first
from reportgen.inputs import inputs_of
from reportgen.outcome import Outcome
from reportgen.output import refuse_overwriting, write_files
from reportgen.progress import stage
from reportgen.renderer import Renderer, pages_among
from reportgen.report import notices
from reportgen.report.assemble import assemble
from reportgen.report.context import Context, Wording
from reportgen.report.sections.appendix import public_spec
from reportgen.results.analysis import Analysis, Results, Run
from reportgen.results.regression import Regression, SideBySide
from reportgen.results.store import to_json
from reportgen.spec.defaults import names_rows
from reportgen.spec.faults import Faults
from reportgen.spec.job import Job
from reportgen.spec.parameters import safe_name

if TYPE_CHECKING:
    import pandas as pd


def build(
    job: Job,
    formats: Sequence[str],
    out: Path,
    *,
    frame: pd.DataFrame | None = None,
    renderer: Renderer | None = None,
    overwrite: bool = False,
) -> Outcome:
    """One report. `frame` stands in for the default data."""
    protected = check_destination(job, formats, out, overwrite)
    results = study_all(job, read_all(job, frame))
    outcome = render(job, results, formats, renderer=renderer)
    return replace(outcome, written=write_files(out, outcome.files, protected, overwrite))


def check_destination(job: Job, formats: Sequence[str], out: Path, overwrite: bool) -> list[Path]:
    """Refuse before the slow work what writing would refuse after it. Gives the inputs, which are never replaced."""
    protected = inputs_of(job)
    named_by_stem = [format for format in formats if format != "csv" or job.spec.predict or job.spec.monitor]
    refuse_overwriting([out / f"{job.stem}.{format}" for format in named_by_stem], protected, overwrite)
    return protected


def read_all(job: Job, frame: pd.DataFrame | None = None) -> dict[str, Sources]:
    """The columns of each analysis that has a question. Analyses that share a file read it once."""
    faults = Faults(job)
    opened: dict[str, OpenSource] = {}
    plans = {}
    for name, own in job.analyses.items():
        if own.spec.questions:
            with faults.of(own):
                if (identity := OpenSource.identity(own)) not in opened:
                    by_default = not name or not names_rows(job.spec.analyses[name].data)
                    opened[identity] = OpenSource(own, frame if by_default else None)
                plans[name] = opened[identity].plan(own, kind_of(own.spec).needs)
    if not faults.found and not job.broken:
        refuse_unknown_variables(job, list(plans.values()))
    sources = {}
    for name in plans:
        with faults.of(own := job.analyses[name]):
            sources[name] = opened[OpenSource.identity(own)].read(own)
    faults.settle()
    return sources


def check_all(job: Job) -> dict[str, Dataset]:
    """Every fault that can be found without fitting."""
    faults = Faults(job)
    datasets = {}
    for name, sources in read_all(job).items():
        with faults.of(job.analyses[name]):
            datasets[name] = prepare(job.analyses[name], sources)
    faults.settle()
    return datasets


def study_all(job: Job, sources: Mapping[str, Sources], *, dated: bool = False) -> Results:
    faults = Faults(job)
    analyses = {}
    for name, own in sources.items():
        with faults.of(job.analyses[name]):
            analyses[name] = study(job.analyses[name], own)
    faults.settle()
    run = Run(job.as_of if job.dated or dated else None, job.public_params, job.group)
    used = {name for analysis in analyses.values() for name in analysis.data.names_used}
    return Results(run, analyses, spec=job.public_keys(used))


def study(job: Job, sources: Sources) -> Analysis:
    """One analysis, held against its expectations."""
    with job.locating(), min_rows_first(job, sources), _one_thread():
        dataset = prepare(job, sources)
        stage(f'Working on "{job.name}"' if job.name else "Fitting and checking the models")
        analysis: Analysis = kind_of(job.spec).run(job.spec, dataset)
        advice = notices.advice(Context(analysis, job))
        return replace(analysis, expectations=check_expectations(job, analysis), advice=advice)


def render(
    job: Job,
    results: Results,
    formats: Sequence[str],
    stem: str | None = None,
    renderer: Renderer | None = None,
    *,
    indexed: bool = False,
) -> Outcome:
    stem = stem or job.stem
    files: dict[str, bytes] = {}
    printed = Outcome()
    with job.locating():
        if "json" in formats:
            files[f"{stem}.json"] = to_json(results)
        if "r" in formats:
            files[f"{stem}.r"] = r_script(job, results).encode()
        if "csv" in formats:
            files |= _predictions(results, stem)
        if pages := pages_among(formats):
            stage("Writing the report")
            document = document_of(job, results)
            if indexed:
                document = replace(document, home=Wording(job).say("index.home"))
            if "pdf" in pages:
                document = replace(document, attachments=_attachments(job, results))
            stage("Laying out the pages")
            printed = (renderer or Renderer()).pages(document, pages, stem)
    outcome = replace(printed, files=printed.files | files, results=results, advice=notices.all_advice(results))
    return replace(outcome, failures=notices.failures(job, results), alerts=notices.alerts(job, results))


def document_of(job: Job, results: Results) -> Document:
    chapters = {
        name: kind_of(job.analyses[name].spec).chapter(Context(analysis, job.analyses[name]))
        for name, analysis in results.analyses.items()
    }
    with _one_thread():  # a model that did not win is examined only when the author asks for its exhibits
        return assemble(job, results, chapters, lambda: r_script(job, results, printed=True))


def r_script(job: Job, results: Results, *, printed: bool = False) -> str:
    """A script that is `printed` in a report, or attached to one, leaves out inline data."""
    parts = []
    for name, analysis in results.analyses.items():
        own = job.analyses[name]
        heading = f"# {' '.join(name.split())} ----\n\n" if name else ""
        parts.append(heading + kind_of(own.spec).r_code(own, analysis, printed))
    return "\n".join(parts)


def _predictions(results: Results, stem: str) -> dict[str, bytes]:
    """A file for each analysis that predicts, or for each of its models where none is selected."""
    from reportgen.results.spreadsheet import to_csv

    regressions: list[tuple[tuple[str, ...], Analysis]] = []
    for name, analysis in results.analyses.items():
        if isinstance(analysis, SideBySide):
            regressions += [((name, model.name), analysis.alone(model.name)) for model in analysis.models]
        else:
            regressions.append(((name,), analysis))
    files: dict[str, bytes] = {}
    for names, regression in regressions:
        if isinstance(regression, Regression) and regression.predictions is not None:
            file = "-".join([stem, *map(safe_name, filter(None, names))]) + ".csv"
            if file.casefold() in map(str.casefold, files):
                raise InputError(f"two sets of predictions would both be named {file}. Rename one.", ("analyses",))
            files[file] = to_csv(regression.predictions)
    monitored = any(isinstance(one, Regression) and one.monitor for _, one in regressions)
    if not files and not monitored:
        raise InputError('the csv format holds predictions, but the spec has no "predict" key. Add one.')
    return files


def _attachments(job: Job, results: Results) -> tuple[Attachment, ...]:
    return (
        Attachment("spec.yaml", public_spec(job, results).encode(), "The spec that this report was built from"),
        Attachment("results.json", to_json(results, "attachment"), "Every number of this report, unrounded"),
        Attachment("script.R", r_script(job, results, printed=True).encode(), "The same analysis in R"),
    )


def _one_thread() -> threadpool_limits:
    """With one thread, sums are taken in one order, so the last digits do not depend on the number of cores."""
    return threadpool_limits(1, "blas")
