"""The groups that a batch should have, so that one that leaves the data does not leave unnoticed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from reportgen.output import write_files
from reportgen.ownership import RECORDS
from reportgen.scheduling.names import tagged
from reportgen.scheduling.series import Identity, spec_name
from reportgen.scheduling.stored import SeriesKey, read_bytes
from reportgen.spec.decoding import decode
from reportgen.spec.job import Job


class _Record(BaseModel):
    series: SeriesKey
    params: dict[str, str]
    first_seen: dict[str, date]  # by group
    last_seen: dict[str, date] = {}  # its newest row or, where rows have no dates, its latest run


_RECORDS = TypeAdapter(list[_Record])


class Roster:
    """Every group that an output folder has seen, for each series of one spec. Use it with the folder held."""

    def __init__(self, job: Job, out: Path, with_files: Collection[str]) -> None:
        """`with_files` are the groups whose files the folder lists, which is all that the first release recorded."""
        self._job, self._identity = job, Identity(job)
        self._path = out / RECORDS / f"groups-{tagged(spec_name(job))}.json"
        try:
            self._records = _RECORDS.validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            self._records = []
        self._first_seen: dict[str, date] = {}
        self.last_seen: dict[str, date] = {}
        for record in self._records:
            if self._identity.continues(record.series, record.params):
                self._first_seen = record.first_seen | self._first_seen
                self.last_seen = record.last_seen | self.last_seen
        # Where parameters choose the rows, those files may be another series's.
        if not self._records and not self._identity.key.choices:
            self._first_seen = dict.fromkeys(with_files, date.min)

    def known(self) -> list[str]:
        """A run for an earlier week does not miss a group that came later."""
        return [group for group, day in self._first_seen.items() if day <= self._job.as_of]

    def add(self, groups: Mapping[str, date]) -> None:
        """Each with the day on which it was last seen."""
        day = self._job.as_of
        first_seen = self._first_seen | {group: min(day, self._first_seen.get(group, day)) for group in groups}
        last_seen = self.last_seen | {g: max(seen, self.last_seen.get(g, seen)) for g, seen in groups.items()}
        own = _Record(
            series=self._identity.key, params=self._job.public_params, first_seen=first_seen, last_seen=last_seen
        )
        records = [own, *(record for record in self._records if record.series != own.series)]
        if records != self._records:
            write_files(self._path.parent, {self._path.name: _RECORDS.dump_json(records, indent=1)}, overwrite=True)


class Retired:
    """The groups that the author no longer expects, one a line in a file beside the spec."""

    def __init__(self, job: Job) -> None:
        self.file = f"{spec_name(job)}.retired.txt"
        path = job.path(self.file)
        lines = decode(read_bytes(path), self.file).splitlines() if path.exists() else []
        self._names = set(map(as_line, lines))

    def __contains__(self, group: str) -> bool:
        return as_line(group) in self._names


def as_line(group: str) -> str:
    return " ".join(group.split())
