"""Rebuilds whenever a file that the report is made from changes."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from reportgen.data import Groups
from reportgen.errors import ReportgenError
from reportgen.inputs import inputs_of
from reportgen.outcome import Outcome
from reportgen.pipeline import read_all, render, study_all
from reportgen.preview.server import Preview
from reportgen.spec.job import Job

# Asking for a few files' times works on every system and every share, where change notices do not.
_PAUSE = 0.05

_Stamps = dict[Path, tuple[int, int] | None]


def watch(
    spec: Path,
    load: Callable[[], Job],
    port: int,
    tell: Callable[[str], object],
    launch: Callable[[str], object] | None,
) -> None:
    """Runs until it is interrupted."""
    with Preview(port) as preview, suppress(KeyboardInterrupt):
        threading.Thread(target=preview.serve_forever, daemon=True).start()
        tell(f"Watching {spec} at {preview.url} (Ctrl+C stops)")
        if launch:
            launch(preview.url)
        while True:
            stamps = _rebuild(spec, load, preview, tell)
            while _stamps(stamps) == stamps:
                time.sleep(_PAUSE)
            time.sleep(_PAUSE)  # an editor may save in two steps


def _rebuild(spec: Path, load: Callable[[], Job], preview: Preview, tell: Callable[[str], object]) -> _Stamps:
    """Files are stamped before they are read, so a save during the build is not missed."""
    start = time.perf_counter()
    stamps = _stamps([spec])
    try:
        job = load()
        stamps = _stamps(_sources(job)) | stamps
        outcome = _build(job)
        faults = "\n".join(map(str, (job.broken or {}).values()))
        preview.show(outcome.files["preview.html"], faults, outcome.advice)
        tell(faults or f"Built in {time.perf_counter() - start:.2f} s")
        if faults:
            stamps = _folders(spec) | stamps
    except Exception as error:  # whatever went wrong, the next save may mend it
        message = str(error) if isinstance(error, ReportgenError) else traceback.format_exc()
        preview.show(None, message)
        tell(message)
        stamps = _folders(spec) | stamps
    return stamps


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
