"""One group's report, made wherever a worker runs: it is sent all that it needs, and sends back bytes."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.data import Sources
from reportgen.errors import ReportgenError
from reportgen.outcome import Outcome
from reportgen.pipeline import render, study_all
from reportgen.results.groups import GroupSummary
from reportgen.scheduling.headlines import summarize
from reportgen.scheduling.history import Entry, Past
from reportgen.spec.job import Job
from reportgen.version import __version__

# A Dask worker may run tasks in several threads, and matplotlib's settings are the whole process's.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Task:
    job: Job
    sources: Mapping[str, Sources]
    formats: tuple[str, ...]
    stem: str
    past: Past | None
    assets: Mapping[str, bytes] | None  # the author's files, for a worker that does not share our disk
    release: str = field(default_factory=lambda: __version__)


Reply = tuple[GroupSummary, Outcome, Entry | None]


def make(task: Task) -> Reply:
    group = task.job.group or ""
    if task.release != __version__:
        return failed(group, f"the worker has reportgen {__version__}, not {task.release}. Install the same release.")
    try:
        with _ONE_AT_A_TIME, _with_assets(task) as job:
            results, entry = study_all(job, task.sources, dated=task.past is not None), None
            if task.past is not None:
                results, entry = task.past.followed_by(results)
            outcome = render(job, results, task.formats, task.stem, indexed=True)
            summary = summarize(job, results, outcome, task.past.ending_with(entry) if task.past else ())
    except ReportgenError as error:
        return failed(group, str(error))
    return summary, replace(outcome, results=None), entry


def failed(group: str, reason: str) -> Reply:
    return GroupSummary(group, "failed", tuple(reason.splitlines())), Outcome(), None


@contextmanager
def _with_assets(task: Task) -> Iterator[Job]:
    if task.assets is None:
        yield task.job
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for relative, content in task.assets.items():
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(content)
        if templates := task.job.spec.report.templates:
            (folder / templates).mkdir(parents=True, exist_ok=True)
        yield replace(task.job, folder=folder)
