"""Which stored runs are of the same report. One spec can make several, and none may show another's numbers."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from reportgen.scheduling.stored import Choice, SeriesKey
from reportgen.spec.job import Job

_REFERENCE = re.compile(r"\$\{(\w+)\}")
_BOUND = re.compile(r"(?<!:):(\w+)")
_MONTH, _DAY = "(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
# 2026-03-02, 2026-03, 20260302, 2026-W10 and 2026Q1. A number alone may be a shop's.
_DATE = re.compile(
    rf"(?<!\d)20\d\d(?:[-_./]{_MONTH}(?:[-_./]{_DAY})?|{_MONTH}{_DAY}|[-_]?[wq]\d\d?)(?!\d)", re.IGNORECASE
)
_PERIODS = ("date", "day", "week", "month", "quarter", "year")
_NUMBERED_PERIOD = re.compile(rf"(?<![a-z])(?:{'|'.join(_PERIODS)})[-_ =]?\d+", re.IGNORECASE)


class Identity:
    """A report's name, and the values of the parameters that choose its rows."""

    def __init__(self, job: Job) -> None:
        tree: Mapping[str, Any] = job.tree
        pattern = str((tree.get("report") or {}).get("name") or spec_name(job))
        self._in_steps = set(_in_steps(tree))
        in_names = {name for text in (pattern, *_paths(tree)) for name in _REFERENCE.findall(text)}
        self._public = job.public_params
        values = {name: self._telling(name, value) for name, value in job.params.items()}
        self._digests = {name: _digest(value) for name, value in values.items()}
        defaults = {name: self._telling(name, value) for name, value in job.spec.params.items() if value is not None}
        choices = {
            name: Choice(digest=self._digests[name], default=defaults.get(name) == values[name])
            for name in sorted((self._in_steps | in_names) & values.keys())
        }
        words = re.findall(r"[^\W_]+", _undated(_REFERENCE.sub(lambda match: values.get(match[1], ""), pattern)))
        by = job.spec.batch.by if job.spec.batch else ""
        self.key = SeriesKey(name=_digest(f"{' '.join(words)}\n{by}"), choices=choices)

    def continues(self, key: SeriesKey | None, params: Mapping[str, str]) -> bool:
        """Whether a run with this key and these stored parameters is of this report. The oldest runs have no key.

        A parameter that only one of the two runs has must be at its default there, so a spec can gain or lose one.
        """
        if key and key.name != self.key.name:
            return False
        then = key.choices if key else {}
        for name, choice in (self.key.choices | then).items():
            if name in then and name in self._digests:
                same = choice.digest == self._digests[name]
            elif name in params and name in self._public:
                same = self._telling(name, params[name]) == self._telling(name, self._public[name])
            else:
                same = choice.default
            if not same:
                return False
        return True

    def _telling(self, name: str, value: str) -> str:
        """The part of a value that tells reports apart. In a file's name, a date tells only runs apart."""
        if name in self._in_steps:
            return value
        if name.casefold() in _PERIODS and (name.casefold() == "month" or re.search(r"\d", value)):
            return ""
        return _undated(value)


def spec_name(job: Job) -> str:
    return Path(job.file).stem or "report"


def _undated(text: str) -> str:
    return _NUMBERED_PERIOD.sub("", _DATE.sub("", text))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _sources(tree: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Each `data` key as it was typed, before parameters were filled in."""
    for part in (tree, *(tree.get("analyses") or {}).values()):
        if source := (part or {}).get("data"):
            yield source if isinstance(source, dict) else {"path": source}


def _paths(tree: Mapping[str, Any]) -> list[str]:
    return [str(source.get("path")) for source in _sources(tree)]


def _in_steps(tree: Mapping[str, Any]) -> Iterator[str]:
    for source in _sources(tree):
        yield from _REFERENCE.findall(str([source.get(key) for key in ("filter", "exclude", "derive", "sheet")]))
        yield from _BOUND.findall((source.get("sql") or {}).get("query", ""))
