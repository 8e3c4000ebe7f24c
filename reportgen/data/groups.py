"""The groups of a batch."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Ints
from reportgen.data import rows
from reportgen.data.plan import BATCH, make_plan
from reportgen.data.sources import Sources
from reportgen.errors import blame
from reportgen.formula import as_factor, find_column
from reportgen.spec.job import Job


def group_rows(job: Job, sources: Sources, by: str) -> dict[str, Ints]:
    """Each group's rows, in the order of its column's levels. Rows with no value there are the group "NA".

    A group that the filter removes whole is left out. One that only the window empties stays, and then fails aloud.
    """
    plan = make_plan(job.spec, sources.reading.names)
    table, _ = rows.derive(sources.table, plan.derivations)
    with blame(*BATCH):
        factor = as_factor(table[find_column(by, table.columns)])
    names = (*factor.levels, "NA")
    codes = np.where(factor.missing, len(factor.levels), factor.values)
    passed = np.bincount(codes[rows.filtered(table, plan.filter)], minlength=len(names))
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(names)))[:-1])
    return {name: places for name, places, count in zip(names, members, passed, strict=True) if count}
