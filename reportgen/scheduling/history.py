"""A folder of stored runs. Files are only ever added, each whole and under a name of its own, so it needs no lock."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from math import nan
from pathlib import Path

from reportgen.errors import InputError
from reportgen.output import write_files
from reportgen.results.analysis import Results
from reportgen.results.changes import Changes, TrendPoint
from reportgen.results.store import to_json
from reportgen.scheduling.compare import compare, earlier_names, same_scale
from reportgen.scheduling.names import tagged
from reportgen.scheduling.series import Identity, spec_name
from reportgen.scheduling.stored import SeriesKey, Stored, parse_stored, read_bytes
from reportgen.spec.job import Job

_TREND_RUNS = 26
_ENTRY_NAME = re.compile(r"(\d{4}-\d\d-\d\d)-(\d+)-[0-9a-f]{12}\.json")  # the run date, its run that day, a digest


@dataclass(frozen=True)
class Entry:
    name: str
    content: bytes


@dataclass(frozen=True)
class Past:
    """The latest runs up to a date, oldest first, as a worker without the folder needs them."""

    as_of: date
    key: SeriesKey
    runs: tuple[Stored, ...]
    latest: str  # the last one's file name
    number: int  # of the next run on this date

    def followed_by(self, results: Results) -> tuple[Results, Entry | None]:
        """The results with what they change, and their entry. A repeat of the last run gives its report again."""
        tree = json.loads(to_json(results, "history")) | {"series": self.key.model_dump()}
        content = json.dumps(tree, indent=1, ensure_ascii=False).encode() + b"\n"
        digest = hashlib.sha256(content).hexdigest()[:12]
        if self.latest.endswith(f"-{digest}.json"):
            return replace(results, changes=_changes(self.runs[:-1], self.runs[-1])), None
        name = f"{self.as_of}-{self.number:03}-{digest}.json"
        return replace(results, changes=_changes(self.runs, parse_stored(content, name))), Entry(name, content)

    def ending_with(self, entry: Entry | None) -> tuple[Stored, ...]:
        return (*self.runs, parse_stored(entry.content, entry.name)) if entry else self.runs


class History:
    """The runs of one report, or of the groups of one batch. Its folder may hold other reports of the spec too."""

    def __init__(self, job: Job, root: Path) -> None:
        self._root, self._as_of, self._identity = root / spec_name(job), job.as_of, Identity(job)

    def past(self, group: str | None = None) -> Past:
        entries = self._entries(self._folder(group))
        own = list(islice(self._own(entries), _TREND_RUNS))
        day, number = _place(entries[0].name) if entries else ("", 0)
        return Past(
            as_of=self._as_of,
            key=self._identity.key,
            runs=tuple(run for _, run in reversed(own)),
            latest=own[0][0] if own else "",
            number=number + 1 if day == str(self._as_of) else 1,
        )

    def add(self, entry: Entry, group: str | None = None) -> None:
        write_files(self._folder(group), {entry.name: entry.content})

    def groups_other_than(self, groups: Collection[str]) -> Iterator[tuple[str, date]]:
        """Those with a run up to this one's date, and the date of their latest."""
        for folder in sorted(set(filter(Path.is_dir, _listing(self._root))) - set(map(self._folder, groups))):
            for name, stored in islice(self._own(self._entries(folder)), 1):
                if stored.run.group is not None:
                    yield stored.run.group, date.fromisoformat(_place(name)[0])

    def _folder(self, group: str | None) -> Path:
        return self._root if group is None else self._root / tagged(group)

    def _entries(self, folder: Path) -> list[Path]:
        """Up to the run date, the latest first."""
        paths = (path for path in _listing(folder) if _ENTRY_NAME.fullmatch(path.name))
        due = (path for path in paths if _place(path.name)[0] <= str(self._as_of))
        return sorted(due, key=lambda path: (_place(path.name), path.name), reverse=True)

    def _own(self, entries: list[Path]) -> Iterator[tuple[str, Stored]]:
        for path in entries:
            stored = _read(path)
            if self._identity.continues(stored.series, stored.run.params):
                yield path.name, stored


def _listing(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"the history cannot be read: {error.strerror}.", file=str(folder)) from None


def _read(path: Path) -> Stored:
    try:
        return parse_stored(read_bytes(path), path.name)
    except InputError as error:
        problem = f"{error.faults[0].message} To go on without this run, remove it from the history."
        raise InputError(problem, file=f"{path.parent.name}/{path.name}") from None


def _place(name: str) -> tuple[str, int]:
    return name[:10], int(name.split("-")[3])


def _changes(earlier: tuple[Stored, ...], now: Stored) -> dict[str, Changes | None]:
    if not earlier:
        return dict.fromkeys(now.analyses)
    last_of_each_day = {run.run.as_of: run for run in (*earlier, now)[-_TREND_RUNS:]}
    days = [(day, run, earlier_names(run, now)) for day, run in last_of_each_day.items() if day]
    by_analysis: dict[str, Changes | None] = {}
    for name, changes in compare(earlier[-1], now).items():
        trend = []
        for day, run, names in days:
            if name in names:
                then, score = run.analyses[names[name]], None
                if changes.score and same_scale(then, now.analyses[name]):
                    score = then.score(changes.score.set, changes.score.metric)
                trend.append(TrendPoint(day, then.data.rows_used, nan if score is None else score))
        by_analysis[name] = replace(changes, trend=tuple(trend))
    return by_analysis
