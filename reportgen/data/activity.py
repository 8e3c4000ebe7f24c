"""How much a group of a batch has recorded, and until when."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np

from reportgen.data import levels, rows
from reportgen.data.plan import AGE, MONITOR, WINDOW
from reportgen.data.sources import Sources
from reportgen.errors import InputError
from reportgen.spec.job import Job
from reportgen.table import to_days


@dataclass(frozen=True)
class Activity:
    """Of the complete rows that pass the filter, up to the run date."""

    rows: int  # that a fit could use, so without the days that are monitored
    in_window: int
    newest: date | None = None  # where the spec names a date column
    longest_gap: int = 0  # in days


def activity(job: Job, sources: Sources) -> Activity | None:
    """None where the spec is at fault, which the analysis itself will say."""
    plan, window = sources.plan, job.spec.data.window
    try:
        table, _ = rows.derive(sources.table, plan.derivations)
        kept = rows.passing(table, plan.filter, "data")
        for name in plan.required if plan.needs.complete == "all" else ():
            kept = kept & ~table[name].missing
        if (column := plan.roles.get(MONITOR) or plan.roles.get(WINDOW) or plan.roles.get(AGE)) is None:
            return Activity(int(kept.sum()), int(kept.sum()))
        if column in plan.variables:
            table = table.assign({column: levels.retyped(table[column], column, plan.variables[column][1])})
        days = rows.days_of(table, column, WINDOW)[kept]
    except InputError:
        return None
    days = days[~(days > to_days(job.as_of))]
    span, gaps = rows.date_range(days), np.diff(np.unique(days[~np.isnan(days)]))
    if job.spec.monitor:
        days = days[days <= to_days(job.as_of) - job.spec.monitor.days]
    inside = int(rows.in_window(days, window.days, job.as_of).sum()) if window else len(days)
    return Activity(len(days), inside, span[1] if span else None, int(gaps.max(initial=0)))
