"""A folder of stored runs. Files are only ever added, each whole and under a name of its own, so it needs no lock."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import date
from math import nan
from pathlib import Path

from reportgen.errors import InputError
from reportgen.output import write_files
from reportgen.results.analysis import Results
from reportgen.results.changes import Changes, TrendPoint
from reportgen.results.store import to_json
from reportgen.scheduling.compare import compare, same_scale
from reportgen.scheduling.names import tagged
from reportgen.scheduling.stored import Stored, parse_stored, read_bytes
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
    runs: tuple[Stored, ...]
    latest: str  # the last one's file name

    def followed_by(self, results: Results) -> tuple[Results, Entry | None]:
        """The results with what they change, and their entry. A repeat of the last run gives its report again."""
        content = to_json(results, "history")
        digest = hashlib.sha256(content).hexdigest()[:12]
        if self.latest.endswith(f"-{digest}.json"):
            return replace(results, changes={"": _changes(self.runs[:-1], self.runs[-1])}), None
        day, number = _place(self.latest) if self.latest else ("", 0)
        name = f"{self.as_of}-{number + 1 if day == str(self.as_of) else 1:03}-{digest}.json"
        return replace(results, changes={"": _changes(self.runs, parse_stored(content, name))}), Entry(name, content)


@dataclass(frozen=True)
class Series:
    """The runs of one spec, or of one group of its batch."""

    folder: Path

    @classmethod
    def of(cls, job: Job, history: Path) -> Series:
        folder = history / (Path(job.file).stem or "report")
        return cls(folder if job.group is None else folder / tagged(job.group))

    def past(self, as_of: date) -> Past:
        try:
            names = [path.name for path in self.folder.iterdir() if _ENTRY_NAME.fullmatch(path.name)]
        except FileNotFoundError:
            names = []
        except OSError as error:
            raise InputError(f"the history cannot be read: {error.strerror}.", file=str(self.folder)) from None
        names = sorted((name for name in names if name[:10] <= str(as_of)), key=lambda name: (_place(name), name))
        paths = [self.folder / name for name in names[-_TREND_RUNS:]]
        return Past(as_of, tuple(map(_read, paths)), names[-1] if names else "")

    def add(self, entry: Entry) -> None:
        write_files(self.folder, {entry.name: entry.content})


def _read(path: Path) -> Stored:
    try:
        return parse_stored(read_bytes(path), path.name)
    except InputError as error:
        problem = f"{error.faults[0].message} To go on without this run, remove it from the history."
        raise InputError(problem, file=f"{path.parent.name}/{path.name}") from None


def _place(name: str) -> tuple[str, int]:
    return name[:10], int(name.split("-")[3])


def _changes(earlier: tuple[Stored, ...], now: Stored) -> Changes | None:
    if not earlier:
        return None
    changes = compare(earlier[-1], now)
    last_of_each_day = {run.run.as_of: run for run in (*earlier, now)[-_TREND_RUNS:]}
    trend = []
    for day, run in last_of_each_day.items():
        score = run.score(changes.score.set, changes.score.metric) if changes.score and same_scale(run, now) else None
        if day:
            trend.append(TrendPoint(day, run.data.rows_used, nan if score is None else score))
    return replace(changes, trend=tuple(trend))
