"""The newest days, which `monitor` leaves out of the fit, and the dates by which runs tell new rows from old."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.data.plan import AGE, MONITOR, TIME, WINDOW, DataPlan
from reportgen.data.rows import dates_found, days_of, in_window
from reportgen.errors import InputError
from reportgen.formula import names_in
from reportgen.formula.vectors import DAYS
from reportgen.results.data import DAYS_COUNTED, Loss
from reportgen.table import Table, to_date, to_days


@dataclass(frozen=True, eq=False)
class Monitored:
    """Every row that was read, with its gaps. The masks choose among them."""

    table: Table
    days: Floats
    last: date
    length: int
    earlier: Bools
    recent: Bools
    calendar: frozenset[str]  # the columns that follow from the date alone, and so cannot drift


def set_aside(table: Table, kept: Bools, plan: DataPlan, length: int, last: date) -> tuple[Monitored, list[Loss]]:
    """Rows after the run date are left out too, so that a past run can be repeated."""
    column = plan.roles[MONITOR]
    days = days_of(table, column, MONITOR)
    earlier, recent = kept & (days <= to_days(last) - length), kept & in_window(days, length, last)
    if not earlier.any():
        problem = f"no row to fit lies before the {length:,} days that end on {last}. {dates_found(days[kept])}."
        raise InputError(f"{problem} Monitor fewer days, widen any window, or set --as-of.", MONITOR[:1])
    calendar = {column}
    for step in plan.derivations:
        if calendar.issuperset(names_in(step.node)):
            calendar.add(step.name)
    undated = int((kept & np.isnan(days)).sum())
    losses = [
        Loss("later", int((kept & (days > to_days(last))).sum())),
        Loss("undated", undated),
        Loss("monitor", int(recent.sum())),
    ]
    return Monitored(table, days, last, length, earlier, recent, frozenset(calendar)), losses


def rows_by_day(table: Table, usable: Bools, plan: DataPlan) -> dict[str, int] | None:
    """For the latest days of whichever column the spec treats as the rows' date."""
    names = (plan.roles[key] for key in (MONITOR, WINDOW, AGE, TIME) if key in plan.roles)
    column = next((table[name] for name in names if table[name].kind == "date"), None)
    if column is None:
        return None
    days, counts = np.unique(np.floor(column.values[usable & ~column.missing]).clip(*DAYS), return_counts=True)
    return {str(to_date(day)): int(n) for day, n in zip(days[-DAYS_COUNTED:], counts[-DAYS_COUNTED:], strict=True)}
