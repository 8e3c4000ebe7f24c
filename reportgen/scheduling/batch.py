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
from reportgen.data.groups import UNGROUPED
from reportgen.errors import InputError, OutputError, ReportgenError
from reportgen.inputs import bundle, inputs_of
from reportgen.outcome import Outcome
from reportgen.output import refuse_overwriting
from reportgen.report.index import index_of
from reportgen.results.groups import GroupSummary
from reportgen.scheduling import executors
from reportgen.scheduling.folder import BatchFolder
from reportgen.scheduling.history import History
from reportgen.scheduling.meter import meter
from reportgen.scheduling.names import stems
from reportgen.scheduling.roster import Retired, Roster, as_line
from reportgen.scheduling.task import Reply, Task, failed, make
from reportgen.spec.job import Job

_STATUS = {"built": "built", "unmet": "expectation not met", "incomplete": "not fully written", "failed": "failed"}
_GROUPS_NAMED = 3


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
        self._job, self._formats = job, tuple(formats)
        self._history = History(job, history) if history else None
        self._retired = Retired(job)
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
        self._advice: dict[str, list[str]] = {}  # by group
        self._remarks: set[str] = set()
        self._errors: dict[str, ReportgenError] = {}  # by message, since every group may meet the same one

    def run(self, scheduler: str | None, count: int | None, progress: Callable[[str], None] | None) -> Outcome:
        tell = progress or (lambda line: None)
        with self._job.locating():
            assets = bundle(self._job) if scheduler else None
        count = min(count or workers.cores(), len(self._groups.names))
        open_pool = partial(executors.cluster, scheduler, tell) if scheduler else partial(executors.local, count)
        with self._folder.held(tell):
            roster = Roster(self._job, self._folder.path, self._folder.groups)
            absent = self._absent(roster)
            with meter(len(self._groups.names), progress) as advance:
                for task, reply in executors.each(make, self._tasks(assets, advance), open_pool):
                    if isinstance(reply, BaseException):
                        tell("".join(traceback.format_exception_only(reply)).strip())
                        reply = failed(task.job.group or "", _crash(reply))
                    advance(self._keep(reply))
            summaries = [*(self._summaries[group] for group in self._groups.names), *absent]
            written = [*self._finish(summaries, roster), *sorted(self._folder.written)]
        failures = [f"{self._by} {s.group}: {problem}" for s in summaries for problem in s.problems]
        if absent:
            lines = "".join(f"\n{as_line(summary.group)}" for summary in absent)
            failures.append(
                "If a group is meant to have no report, put its name on a line of its own in the file "
                f"{self._retired.file}, beside the spec. Its history is kept. The lines would be:{lines}"
            )
        return Outcome(
            written=written,
            remarks=self._remarks,
            failures=failures,
            errors=list(self._errors.values()),
            advice=self._advise(),
        )

    def _absent(self, roster: Roster) -> list[GroupSummary]:
        """The groups that ought to have a report, and have no rows to make one from."""
        present = {*self._groups.names, UNGROUPED}  # rows that gain a group are no loss
        known = {*roster.known(), *(self._history.groups_other_than(present) if self._history else ())}
        problems = dict.fromkeys(self._groups.only_predicted, "has rows to predict, but none in the data to fit.")
        problems |= dict.fromkeys(sorted(known - present), "was in an earlier run, but has no rows now.")
        return [GroupSummary(g, "absent", (problem,)) for g, problem in problems.items() if g not in self._retired]

    def _advise(self) -> list[str]:
        """One line for each finding. Where its remedy differs between groups, that of the most groups is given."""
        by_finding: dict[str, dict[str, list[str]]] = {}
        for group in self._groups.names:
            for line in self._advice.get(group, ()):
                finding = line.partition(". ")[0]
                by_finding.setdefault(finding, {}).setdefault(line, []).append(group)
        advice = []
        for remedies in by_finding.values():
            line, groups = max(remedies.items(), key=lambda remedy: len(remedy[1]))
            others = [group for own in remedies.values() for group in own if group not in groups]
            also = f"; the same finding in {self._named(others)}" if others else ""
            advice.append(f"{line} (For {self._named(groups)}{also}.)")
        return advice

    def _named(self, groups: Sequence[str]) -> str:
        more = len(groups) - _GROUPS_NAMED
        return f"{self._by} {', '.join(groups[:_GROUPS_NAMED])}" + (f" and {more:,} more" if more > 0 else "")

    def _tasks(self, assets: dict[str, bytes] | None, advance: Callable[[str], object]) -> Iterator[Task]:
        for group in self._groups.names:
            job = self._job.for_group(group)
            try:
                past = self._history.past(group) if self._history else None
            except InputError as error:
                advance(self._keep(failed(group, str(error))))
            else:
                yield Task(job, self._groups.sources(group), self._formats, self._stems[group], past, assets)

    def _keep(self, reply: Reply) -> str:
        """Write one group's files and history, and give its line for the log."""
        summary, made, entry = reply
        errors = list(made.errors)
        self._remarks |= made.remarks
        group = summary.group
        try:
            if summary.status == "failed":
                self._folder.retire(group)
            else:
                self._folder.write(group, made.files)
                summary = replace(summary, files=tuple(name for name in made.files if "/" not in name))
            self._folder.set_aside(self._names(group))
            if self._history and entry and made.files:
                self._history.add(entry, group)
        except OutputError as error:
            errors.append(error)
        self._errors.update((str(error), error) for error in errors)
        if errors and summary.status != "failed":
            summary = replace(summary, status="incomplete")
        self._summaries[group], self._advice[group] = summary, made.advice
        return f"{self._by} {group}: {_STATUS[summary.status]}"

    def _finish(self, summaries: list[GroupSummary], roster: Roster) -> list[Path]:
        with self._job.locating():
            index = writers.write("html", index_of(self._job, summaries), "index")
        try:
            roster.add(self._groups.names)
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
