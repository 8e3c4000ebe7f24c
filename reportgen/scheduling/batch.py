"""One report for each group of rows, and an index of them all."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen import workers, writers
from reportgen.data import Groups, Sources
from reportgen.errors import InputError, OutputError, ReportgenError
from reportgen.inputs import bundle, inputs_of
from reportgen.outcome import Outcome
from reportgen.output import refuse_overwriting
from reportgen.report.index import index_of
from reportgen.results.groups import GroupSummary
from reportgen.scheduling import executors
from reportgen.scheduling.folder import BatchFolder
from reportgen.scheduling.history import Series
from reportgen.scheduling.meter import meter
from reportgen.scheduling.names import stems
from reportgen.scheduling.task import Reply, Task, failed, make
from reportgen.spec.job import Job

_STATUS = {"built": "built", "unmet": "expectation not met", "incomplete": "not fully written", "failed": "failed"}


class Batch:
    """Everything that is wrong with the spec as a whole is refused on construction, before a file is written."""

    def __init__(
        self,
        job: Job,
        sources: Mapping[str, Sources],
        formats: Sequence[str],
        out: Path,
        history: Path | None,
        overwrite: bool,
    ) -> None:
        assert job.spec.batch
        self._job, self._formats, self._history = job, tuple(formats), history
        self._by = job.spec.batch.by
        self._groups = Groups(job, sources)
        if not self._groups.names:
            with job.locating():
                raise InputError(f'"{self._by}" has no values, so there is no group to report on.', ("batch", "by"))
        protected = inputs_of(job)
        self._stems = stems(job.stem, self._groups.names)
        refuse_overwriting((out / name for group in self._stems for name in self._names(group)), protected, overwrite)
        self._folder = BatchFolder(out, job.stem, protected, overwrite)
        self._summaries: dict[str, GroupSummary] = {}
        self._errors: dict[str, ReportgenError] = {}  # by message, since every group may meet the same one

    def run(self, scheduler: str | None, count: int | None, progress: Callable[[str], None] | None) -> Outcome:
        tell = progress or (lambda line: None)
        with self._job.locating():
            assets = bundle(self._job) if scheduler else None
        count = min(count or workers.cores(), len(self._groups.names))
        open_pool = partial(executors.cluster, scheduler, tell) if scheduler else partial(executors.local, count)
        with self._folder.held(tell):
            with meter(len(self._groups.names), progress) as advance:
                for task, reply in executors.each(make, self._tasks(assets, advance), open_pool):
                    if isinstance(reply, BaseException):
                        tell("".join(traceback.format_exception_only(reply)).strip())
                        reply = failed(task.job.group or "", _crash(reply))
                    advance(self._keep(reply))
            summaries = [self._summaries[group] for group in self._groups.names]
            written = self._finish(summaries)
        failures = [f"{self._by} {s.group}: {problem}" for s in summaries for problem in s.problems]
        return Outcome(written=written, failures=failures, errors=list(self._errors.values()))

    def _tasks(self, assets: dict[str, bytes] | None, advance: Callable[[str], object]) -> Iterator[Task]:
        for group in self._groups.names:
            job = self._job.for_group(group)
            try:
                past = Series.of(job, self._history).past(job.as_of) if self._history else None
            except InputError as error:
                advance(self._keep(failed(group, str(error))))
            else:
                yield Task(job, self._groups.sources(group), self._formats, self._stems[group], past, assets)

    def _keep(self, reply: Reply) -> str:
        """Write one group's files and history, and give its line for the log."""
        summary, made, entry = reply
        errors = list(made.errors)
        group = summary.group
        try:
            if summary.status == "failed":
                self._folder.retire(group)
            else:
                self._folder.write(group, made.files)
                summary = replace(summary, files=tuple(name for name in made.files if "/" not in name))
            self._folder.set_aside(self._names(group))
            if self._history and entry and made.files:
                Series.of(replace(self._job, group=group), self._history).add(entry)
        except OutputError as error:
            errors.append(error)
        self._errors.update((str(error), error) for error in errors)
        if errors and summary.status != "failed":
            summary = replace(summary, status="incomplete")
        self._summaries[group] = summary
        return f"{self._by} {group}: {_STATUS[summary.status]}"

    def _finish(self, summaries: list[GroupSummary]) -> list[Path]:
        with self._job.locating():
            index = writers.write("html", index_of(self._job, summaries), "index")
        try:
            return self._folder.finish(self._stems, index)
        except OutputError as error:
            self._errors[str(error)] = error
            return []

    def _names(self, group: str) -> list[str]:
        return [f"{self._stems[group]}.{format}" for format in self._formats]


def _crash(error: BaseException) -> str:
    """Only the kind of error: its message may hold a path of the worker's machine, and the index is sent on."""
    if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
        return "its worker died, perhaps for lack of memory. Try fewer workers."
    return f"an unexpected failure ({type(error).__name__}). Build this group alone, with a filter, to see it."
