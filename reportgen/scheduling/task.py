"""One group's report, made wherever a worker runs: it is sent all that it needs, and sends back bytes."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.data import Sources
from reportgen.errors import OutputError, ReportgenError
from reportgen.pipeline import render
from reportgen.results.groups import GroupSummary, Headline
from reportgen.scheduling.history import Entry, Past
from reportgen.scheduling.report import compose
from reportgen.spec.job import Job
from reportgen.version import __version__

# A Dask worker may run tasks in several threads, and matplotlib's settings are the whole process's.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Task:
    job: Job
    sources: Sources
    formats: tuple[str, ...]
    stem: str
    past: Past | None
    assets: Mapping[str, bytes] | None  # the author's files, for a worker that does not share our disk
    release: str = field(default_factory=lambda: __version__)


@dataclass(frozen=True)
class Made:
    summary: GroupSummary
    files: Mapping[str, bytes] = field(default_factory=dict)
    errors: tuple[OutputError, ...] = ()
    entry: Entry | None = None


def make(task: Task) -> Made:
    group = task.job.group or ""
    if task.release != __version__:
        return failed(group, f"the worker has reportgen {__version__}, not {task.release}. Install the same release.")
    try:
        with _ONE_AT_A_TIME, _with_assets(task) as job:
            composed = compose(job, task.sources, task.past)
            rendered = render(job, composed.analysis, task.formats, composed.opening, composed.extras, task.stem)
    except ReportgenError as error:
        return failed(group, str(error))
    analysis = composed.analysis
    metric, performance = analysis.plan.metric, analysis.performance
    headline = Headline(
        rows=analysis.data.rows_used,
        winner=analysis.selected if len(analysis.models) > 1 else None,
        metric=metric,
        set=performance.basis,
        score=performance.scores.of(metric),
        findings=tuple(dict.fromkeys(finding.code for finding in analysis.findings if finding.severity != "note")),
    )
    summary = GroupSummary(group, "unmet" if composed.failures else "built", composed.failures, headline)
    return Made(summary, rendered.files, tuple(rendered.errors), composed.entry)


def failed(group: str, reason: str) -> Made:
    return Made(GroupSummary(group, "failed", tuple(reason.splitlines())))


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
