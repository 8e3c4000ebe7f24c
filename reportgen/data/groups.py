"""The groups of a batch."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from reportgen.arrays import Ints
from reportgen.data import rows
from reportgen.data.plan import BATCH
from reportgen.data.sources import Sources
from reportgen.formula import as_factor
from reportgen.spec.job import Job


def group_rows(sources: Sources) -> dict[str, Ints]:
    """Each group's rows, in the order of its column's levels. Rows with no value there are the group "NA".

    A group that the filter removes whole is left out. One that only the window empties stays, and then fails aloud.
    """
    plan = sources.plan
    table, _ = rows.derive(sources.table, plan.derivations)
    factor = as_factor(table[plan.roles[BATCH]])
    names = (*factor.levels, "NA")
    codes = np.where(factor.missing, len(factor.levels), factor.values)
    passed = np.bincount(codes[rows.filtered(table, plan.filter)], minlength=len(names))
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(names)))[:-1])
    return {name: places for name, places, count in zip(names, members, passed, strict=True) if count}


class Groups:
    """The groups that any analysis has, in the order of the first."""

    def __init__(self, job: Job, sources: Mapping[str, Sources]) -> None:
        self._sources = sources
        self._rows = {}
        for name, own in sources.items():
            with job.analyses[name].locating():
                self._rows[name] = group_rows(own)
        self.names = list(dict.fromkeys(group for rows in self._rows.values() for group in rows))

    def sources(self, group: str) -> dict[str, Sources]:
        none = np.empty(0, np.intp)
        return {name: own.take(self._rows[name].get(group, none)) for name, own in self._sources.items()}
