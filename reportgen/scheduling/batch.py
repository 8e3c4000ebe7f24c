"""One report for each group of rows, and an index of them all."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen import workers
from reportgen.data import Groups, Sources
from reportgen.data.groups import UNGROUPED
from reportgen.document.text import plain
from reportgen.errors import InputError, OutputError, ReportgenError
from reportgen.inputs import bundle, inputs_of
from reportgen.outcome import Outcome
from reportgen.output import refuse_overwriting
from reportgen.renderer import Renderer
from reportgen.report.context import Wording
from reportgen.report.index import Index
from reportgen.results.groups import GroupSummary, Headline
from reportgen.scheduling import executors
from reportgen.scheduling.folder import BatchFolder
from reportgen.scheduling.history import History, Past
from reportgen.scheduling.meter import meter
from reportgen.scheduling.names import stems
from reportgen.scheduling.roster import Retired, Roster, as_line
from reportgen.scheduling.task import Reply, Task, failed, make
from reportgen.spec.job import Job

_STATUS = {
    "unmet": "expectation not met",
    "incomplete": "not fully written",
    "stalled": "no recent rows",
    "changed": "needs attention",
}
_SHORTEST_SILENCE = 5  # days: more than a long weekend
_GROUPS_NAMED = 3


class BatchRun:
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
        self._keys, self._by = job.spec.batch, job.spec.batch.by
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
        self._activity = {group: self._groups.activity(job, group) for group in self._groups.names}
        dated = {g: max(days) for g, own in self._activity.items() if (days := [a.newest for a in own if a.newest])}
        self._seen = dict.fromkeys(self._groups.names, job.as_of) | dated
        self._newest = max(dated.values(), default=job.as_of)
        self._lagging = {
            group
            for group, day in dated.items()
            if (self._newest - day).days >= max(_SHORTEST_SILENCE, *(2 * a.longest_gap for a in self._activity[group]))
            and group != UNGROUPED
        }

    def run(
        self, scheduler: str | None, count: int | None, progress: Callable[[str], None] | None, renderer: Renderer
    ) -> Outcome:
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
            index = Index(self._job, summaries)
            written = [*self._finish(index, roster, renderer), *sorted(self._folder.written)]
        failures = [f"{self._by} {s.group}: {problem}" for s in summaries for problem in s.problems]
        if gone := [s.group for s in summaries if s.status in ("absent", "stalled")]:
            lines = "".join(f"\n{as_line(group)}" for group in gone)
            days = self._keys.retire_after
            later = "set batch.retire_after" if days is None else f"wait until it has had no row for {days:,} days"
            failures.append(
                f"If a group has closed, {later}, or put its name on a line of its own in the file "
                f"{self._retired.file}, beside the spec. Its history is kept. The lines would be:{lines}"
            )
        return Outcome(
            written=written,
            remarks=self._remarks,
            failures=failures,
            alerts=[f"{self._by} {s.group}: {alert}" for s in summaries for alert in s.alerts],
            errors=list(self._errors.values()),
            advice=self._advise(),
            summary=index.summary(),
        )

    def _absent(self, roster: Roster) -> list[GroupSummary]:
        """The groups that ought to have a report, and have no rows to make one from."""
        present, today = {*self._groups.names, UNGROUPED}, self._job.as_of  # rows that gain a group are no loss
        stored = dict(self._history.groups_other_than(present)) if self._history else {}
        absent = {
            group: GroupSummary(group, "absent", ("has rows to predict, but none in the data to fit.",))
            for group in self._groups.only_predicted
        }
        for group in sorted({*roster.known(), *stored} - present):
            self._seen[group] = roster.last_seen.get(group) or stored.get(group, today)
            missed = GroupSummary(group, "absent", ("was in an earlier run, but has no rows now.",))
            absent[group] = GroupSummary(group, "retired") if self._expired(group) else missed
        return [summary for group, summary in absent.items() if group not in self._retired]

    def _expired(self, group: str) -> bool:
        """Days are counted up to the newest row of any group, so a feed that stops altogether retires none."""
        days = self._keys.retire_after
        return days is not None and (self._newest - self._seen[group]).days > days

    def _silence(self, group: str) -> str | None:
        """A window that slides past a closed group still gives it a report, from ever fewer and older rows."""
        judged = any(own.spec.expect.max_age for own in self._job.analyses.values())
        if judged or group not in self._lagging or self._summaries[group].status in ("retired", "waiting"):
            return None
        prose = Wording(self._job).prose
        return plain(prose.say("index.silence", last=prose.date(self._seen[group]), newest=prose.date(self._newest)))

    def _skipped(self, group: str, past: Past | None) -> GroupSummary | None:
        if self._expired(group) or (group in self._lagging and group in self._retired):
            return GroupSummary(group, "retired")
        rows = min((own.rows for own in self._activity[group]), default=None)
        # One that has had enough rows is not new: it has lost some, and its report must say so.
        before = (min(own.data.rows_used for own in run.analyses.values()) for run in (past.runs if past else ()))
        if self._keys.skip_under and rows is not None and max([rows, *before]) < self._keys.skip_under:
            return GroupSummary(group, "waiting", headlines=(Headline("", rows, ()),))
        return None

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
                continue
            if skipped := self._skipped(group, past):
                advance(self._keep((skipped, Outcome(), None)))
            else:
                yield Task(job, self._groups.sources(group), self._formats, self._stems[group], past, assets)

    def _keep(self, reply: Reply) -> str:
        """Write one group's files and history, and give its line for the log."""
        summary, made, entry = reply
        errors = list(made.errors)
        self._remarks |= made.remarks
        group = summary.group
        try:
            if summary.status in ("failed", "waiting", "retired"):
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
        if silence := self._silence(group):
            # Its own numbers and troubles come from the window's sliding, and would only mislead.
            headlines = tuple(Headline(own.analysis, own.rows, (), own.response) for own in summary.headlines)
            summary = self._summaries[group] = GroupSummary(group, "stalled", (silence,), headlines, summary.files)
        return f"{self._by} {group}: {_STATUS.get(summary.status, summary.status)}"

    def _finish(self, index: Index, roster: Roster, renderer: Renderer) -> list[Path]:
        with self._job.locating():
            page = renderer.pages(index.document(), ["html"], "index")
        self._errors.update((str(error), error) for error in page.errors)
        try:
            roster.add(self._seen)
            return self._folder.finish(self._stems, page.files)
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
