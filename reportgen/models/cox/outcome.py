"""What a formula says beside its terms: `Surv(time, status)`, `strata()` and `cluster()`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Call, Expression, Formula, Name, Node, deparse, learn, names_in
from reportgen.metrics.survival import SurvivalTarget
from reportgen.table import Table

_SAME_TIME = 1.5e-8  # of the mean time: as in R, times that differ only by rounding are tied


def time_and_status(formula: Formula) -> tuple[Node, Node | None]:
    call = formula.response
    assert isinstance(call, Call)
    named = dict(call.keywords)
    if len(call.children) > 2 or not set(named) <= {"time", "time2", "event"}:
        raise InputError(
            "has a Surv() that is not a time and a status. Start and stop times, and censoring other than on the "
            "right, are not supported. Write Surv(time, status), with one row for each subject."
        )
    parts = [named.pop("time"), *call.args] if "time" in named else list(call.args)
    if not parts:
        raise InputError("has a Surv() with no time. Write Surv(time, status).")
    parts += named.values()
    return parts[0], parts[1] if len(parts) > 1 else None


def strata_of(formula: Formula) -> list[Node]:
    return [node for call in formula.specials if call.function == "strata" for node in call.args]


def cluster_of(candidate: Candidate) -> Node | None:
    nodes = [node for call in candidate.formula.specials if call.function == "cluster" for node in call.args]
    if candidate.cluster:
        nodes.append(Name(candidate.cluster))
    if len(set(nodes)) > 1:
        raise InputError("is clustered by more than one column. Keep the one whose groups contain the others.")
    return nodes[0] if nodes else None


def group_codes(expressions: Sequence[Expression], rows: Table) -> Ints:
    """A number from 0 for each combination of values."""
    codes = np.zeros(len(rows), np.int64)
    for expression in expressions:
        own = np.unique(expression.run(rows).values, return_inverse=True)[1]
        codes = np.unique(codes * len(rows) + own, return_inverse=True)[1]
    return codes


@dataclass(frozen=True)
class SurvivalOutcome:
    """Its coding is learnt once, since a few rows that are all 1 do not show whether 1 is an event."""

    time: Expression
    status: Expression | None
    strata: tuple[Expression, ...]
    event_code: int  # 1, or 2 where 1 means censored

    @classmethod
    def learn(cls, formula: Formula, rows: Table) -> SurvivalOutcome:
        time, status_node = time_and_status(formula)
        status = None if status_node is None else learn(status_node, rows)
        event_code = 2 if status and status.run(rows).values.max() == 2 else 1
        return cls(learn(time, rows), status, tuple(learn(node, rows) for node in strata_of(formula)), event_code)

    def read(self, rows: Table) -> SurvivalTarget:
        """The time is NaN in a new row whose status or stratum is not known."""
        times, status = self._times(rows), self._status(rows)
        strata = [one for one in self.strata if all(name in rows for name in names_in(one.node))]
        unknown = np.isnan(status) | (len(strata) < len(self.strata))
        for stratum in strata:
            unknown |= stratum.run(rows).missing
        events = status == self.event_code
        return SurvivalTarget(np.where(unknown, np.nan, times), events=events, strata=group_codes(strata, rows))

    def _times(self, rows: Table) -> Floats:
        column, name = self.time.run(rows), deparse(self.time.node)
        if column.kind != "number":
            raise InputError(f"needs a length of time first in Surv(), and {name} is not one. Use a column of numbers.")
        if (negative := column.values < 0).any():
            raise InputError(
                f"has a negative time: {name} is {column.text(int(negative.argmax()))} in row "
                f"{rows.rows[negative][0]}. Correct it, or leave such rows out with data.filter, as in {name} >= 0."
            )
        distinct, places = np.unique(column.values, return_inverse=True)
        known = distinct[np.isfinite(distinct)]
        tied = np.diff(distinct, prepend=-np.inf) <= _SAME_TIME * (known.mean() if len(known) else 0)
        return np.asarray(distinct[~tied][np.cumsum(~tied) - 1][places])

    def _status(self, rows: Table) -> Floats:
        if self.status is None:
            return np.ones(len(rows))
        column, name, time = self.status.run(rows), deparse(self.status.node), deparse(self.time.node)
        if column.coded:
            raise InputError(
                f"has a status that is text: {name} holds {', '.join(column.levels[:5])}. Say which value is the "
                f'event, as in Surv({time}, {name} == "{column.levels[-1]}").'
            )
        if not (np.isin(column.values, (self.event_code - 1, self.event_code)) | column.missing).all():
            raise InputError(
                f"has a status, {name}, that is coded neither 0 and 1 nor 1 and 2. Say which value is the event, "
                f"as in Surv({time}, {name} == {np.nanmax(column.values):g})."
            )
        return column.values
