"""How many rows are new since the last run."""

from __future__ import annotations

from dataclasses import replace

from reportgen.results.changes import Changes
from reportgen.results.data import DAYS_COUNTED
from reportgen.scheduling.stored import StoredAnalysis, StoredData


def with_arrivals(changes: Changes, before: StoredAnalysis, after: StoredAnalysis) -> Changes:
    """When a window slides over a feed that has stopped, the scores move and warnings clear. That is no news."""
    count = _new_rows(changes, before.data, after.data)
    changes = replace(changes, new_rows=count, newest=max(after.data.rows_by_day or (), default=None))
    sliding = after.monitor is not None or any(loss.reason == "window" for loss in after.data.losses)
    if count != 0 or not sliding or not changes.dates.changed:
        return changes
    return replace(changes, slid=True, score=None, test=None, shifts=(), compared=0, cleared_findings=())


def _new_rows(changes: Changes, before: StoredData, after: StoredData) -> int | None:
    """Counted day by day, so that rows which leave a window hide none, and rows which come late are seen."""
    then, now = before.rows_by_day, after.rows_by_day
    if not now:
        return 0 if changes.same_data and before.rows_used == after.rows_used else None
    since = max(then) if then else before.newest or changes.dates.before  # the first release counted no days
    if since is None or (len(now) == DAYS_COUNTED and min(now) > since):
        return None
    if not then:
        return sum(rows for day, rows in now.items() if day > since)
    first = min(then)
    return sum(max(rows - then.get(day, 0), 0) for day, rows in now.items() if day >= first)
