"""Rebuilds whenever a file that the report is made from changes."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reportgen.data import Groups, input_paths
from reportgen.errors import InputError, ReportgenError
from reportgen.inputs import inputs_of
from reportgen.outcome import Outcome
from reportgen.pipeline import read_all, render, study_all
from reportgen.preview.server import Preview
from reportgen.spec.job import Job
from reportgen.spec.keys import AnalysisSpec

# Asking for a few files' times works on every system and every share, where change notices do not.
_PAUSE = 0.05
_ABSTRACT = "(abstract)"  # its place among the analyses that are set aside

_Stamps = dict[Path, tuple[int, int] | None]


def watch(
    spec: Path,
    load: Callable[[], Job],
    port: int,
    tell: Callable[[str], object],
    launch: Callable[[str], object] | None,
) -> None:
    """Runs until it is interrupted."""
    with Preview(port, spec) as preview, suppress(KeyboardInterrupt):
        threading.Thread(target=preview.serve_forever, daemon=True).start()
        tell(f"Watching {spec} at {preview.url} (Ctrl+C stops)")
        if launch:
            launch(preview.url)
        while True:
            stamps = _rebuild(spec, load, preview, tell)
            while _stamps(stamps) == stamps:
                time.sleep(_PAUSE)
            preview.announce(status="Rebuilding…")
            time.sleep(_PAUSE)  # an editor may save in two steps


def _rebuild(spec: Path, load: Callable[[], Job], preview: Preview, tell: Callable[[str], object]) -> _Stamps:
    """Files are stamped before they are read, so a save during the build is not missed."""
    start = time.perf_counter()
    stamps = _stamps([spec])
    try:
        job = load()
        outcome = _what_builds(job, stamps)
        faults = "\n".join(map(str, (job.broken or {}).values()))
        preview.show(outcome.files["preview.html"], faults, outcome.advice, _group_shown(job, outcome))
        tell(faults or f"Built in {time.perf_counter() - start:.2f} s")
        for line in outcome.advice:
            tell(f"Advice: {line}")
        if faults:
            stamps = _folders(spec) | stamps
    except Exception as error:  # whatever went wrong, the next save may mend it
        message = str(error) if isinstance(error, ReportgenError) else traceback.format_exc()
        preview.show(None, message)
        tell(message)
        stamps = _folders(spec) | stamps
    return stamps


def _group_shown(job: Job, outcome: Outcome) -> str:
    group = outcome.results.run.group if outcome.results else None
    if group is None:
        return ""
    return f"Showing the first report of the batch ({job.batch_label}: {job.group_label(group)})."


def _what_builds(job: Job, stamps: _Stamps) -> Outcome:
    """The report without the analyses at fault, which join `job.broken`. Each file that is read joins `stamps`."""
    # A fault inside a text's file keeps `_sources` from listing any file.
    for own in (job.spec, *job.spec.analyses.values()):
        files = [own.file, *(section.file for section in own.report.sections or ())]
        stamps |= _stamps(job.path(file) for file in files if file) | stamps
    for analysis in job.analyses.values():
        stamps |= _stamps(input_paths(analysis)) | stamps
    while True:
        known = set(job.broken or ())
        try:
            stamps |= _stamps(_sources(job)) | stamps
            outcome = _build(job)
        except InputError as error:
            if job.broken is None or not (job.broken.keys() - known or _set_aside(job, error)):
                raise
        else:
            if set(job.broken or ()) == known:
                return outcome
        job = _without_broken(job)


def _set_aside(job: Job, error: InputError) -> bool:
    """Put each fault down to its analysis. Gives whether that leaves less to build."""
    assert job.broken is not None
    before = len(job.broken)
    for name in job.spec.analyses:
        if faults := [f for f in error.faults if f.analysis == name or f.key[:2] == ("analyses", name)]:
            job.broken.setdefault(name, InputError(faults))
    # The abstract may quote an analysis that is set aside.
    if job.broken and job.spec.abstract and (faults := [f for f in error.faults if f.key[:1] == ("abstract",)]):
        job.broken.setdefault(_ABSTRACT, InputError(faults))
    return len(job.broken) > before


def _without_broken(job: Job) -> Job:
    broken = job.broken or {}
    analyses = {
        name: AnalysisSpec.model_construct(title=own.title) if name in broken else own
        for name, own in job.spec.analyses.items()
    }
    abstract = None if _ABSTRACT in broken else job.spec.abstract
    return replace(job, spec=job.spec.model_copy(update={"analyses": analyses, "abstract": abstract}))


def _folders(spec: Path) -> _Stamps:
    """The remedy for a fault may be a file that is not there yet, and a new file changes its folder's time."""
    return _stamps([spec.parent, *filter(Path.is_dir, spec.parent.glob("*"))])


def _sources(job: Job) -> list[Path]:
    templates = job.spec.report.templates
    folder = job.path(templates) if templates else None
    return [*inputs_of(job), *([folder, *folder.rglob("*")] if folder else [])]


def _build(job: Job) -> Outcome:
    sources = read_all(job)
    if job.spec.batch and (groups := Groups(job, sources)).names:  # the first group stands for the rest
        job, sources = job.for_group(groups.names[0]), groups.sources(groups.names[0])
    outcome = render(job, study_all(job, sources), ["html"], "preview")
    if outcome.errors:
        raise outcome.errors[0]
    return outcome


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
