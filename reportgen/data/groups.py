"""The groups of a batch."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from reportgen.arrays import Ints
from reportgen.data import levels, rows
from reportgen.data.activity import Activity, activity
from reportgen.data.plan import BATCH
from reportgen.data.sources import Sources
from reportgen.formula import as_factor
from reportgen.spec.job import Job

UNGROUPED = "NA"  # the group of the rows that have no value in the column


def group_rows(sources: Sources) -> dict[str, Ints]:
    """Each group's rows, in the order of its column's levels.

    A group that the filter removes whole is left out. One that only the window empties stays, and then fails aloud.
    """
    plan = sources.plan
    table, _ = rows.derive(sources.table, plan.derivations)
    factor = as_factor(table[plan.roles[BATCH]])
    names = (*factor.levels, UNGROUPED)
    codes = np.where(factor.missing, len(factor.levels), factor.values)
    passed = np.bincount(codes[rows.filtered(table, plan.filter)[0]], minlength=len(names))
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(names)))[:-1])
    return {name: places for name, places, count in zip(names, members, passed, strict=True) if count}


def _only_predicted(job: Job, sources: Sources) -> list[str]:
    """The groups of the rows to predict that the data does not have at all."""
    new, by, source = sources.new_rows, sources.plan.roles[BATCH], job.spec.predict
    if new is None or source is None or by not in new.table or by not in sources.table:
        return []  # every group then predicts every row
    table, _ = rows.derive(new.table, new.derivations if new.filter or source.window else ())
    wanted = new.wanted(table, job)
    known, predicted = as_factor(sources.table[by]), as_factor(new.table[by])
    codes = np.unique(predicted.values[wanted & ~predicted.missing])
    names = [predicted.levels[code] for code in np.setdiff1d(codes, levels.places(known.levels, predicted.levels))]
    if (wanted & predicted.missing).any() and not known.missing.any():
        names.append(UNGROUPED)
    return names


class Groups:
    """The groups that any analysis has, in the order of the first."""

    def __init__(self, job: Job, sources: Mapping[str, Sources]) -> None:
        self._sources = sources
        self._rows = {}
        self._cut: dict[str, dict[str, Sources]] = {}  # by group, until they are handed over
        predicted: list[str] = []
        for name, own in sources.items():
            with job.analyses[name].locating():
                self._rows[name] = group_rows(own)
                predicted += _only_predicted(job.analyses[name], own)
        self.names = list(dict.fromkeys(group for own in self._rows.values() for group in own))
        self.only_predicted = [group for group in dict.fromkeys(predicted) if group not in self.names]

    def activity(self, job: Job, group: str) -> list[Activity]:
        """In each analysis."""
        cut = self._cut[group] = self.sources(group)
        return list(filter(None, (activity(job.analyses[name], own) for name, own in cut.items())))

    def sources(self, group: str) -> dict[str, Sources]:
        none = np.empty(0, np.intp)
        cut = self._cut.pop(group, None)
        return cut or {name: own.take(self._rows[name].get(group, none)) for name, own in self._sources.items()}
