"""Rows of totals that no label gives away. Fitted as data, one of them would decide the whole model."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.data.loading import fault_at
from reportgen.data.raw import RawTable
from reportgen.errors import InputError
from reportgen.table import Table

_FEW_ROWS = 5
_COINCIDENCE = 1e-4
_LONGEST_RUN = 100_000


def refuse_totals_rows(table: Table, names: Sequence[str], raw: RawTable) -> None:
    """At the end of each text file or sheet."""
    start = 0
    for size, reading in [(f.rows - f.repeated, f.reading) for f in raw.reading.files] or [(len(table), raw.reading)]:
        own, start = table.take(slice(start, start + size)), start + size
        if reading and reading.header_row is not None and (kind := _last_row_holds(own, names)):
            if kind == "means" and raw.reading.files:
                continue  # among many small files, some last row is near its means by chance
            remedy = "Leave it out with `footer_rows: 1` under `data`, or keep it with `footer_rows: 0`."
            raise InputError(
                [fault_at(raw, start - 1, f"the last row holds the {kind} of the rows above it. {remedy}")]
            )


def _last_row_holds(table: Table, names: Sequence[str]) -> str | None:
    """A last row without a telltale label gives itself away by holding the sums, or means, of the others."""
    columns = [table[name] for name in names if name in table]
    numbers = [column.values for column in columns if column.kind == "number"]
    if len(table) <= _FEW_ROWS or not numbers or any(column.take(slice(-1, None)).missing[0] for column in columns):
        return None
    kinds = []
    for values in numbers:
        kinds.append(_summary_kind(values[:-1], values[-1]))
        if kinds.count(None) > min(len(numbers) // 2, 2):
            return None
    sums = kinds.count("sum")
    if sums > 1 or (all(kinds) and (sums or (len(kinds) > 1 and len(table) > 2 * _FEW_ROWS))):
        return "totals" if sums else "means"
    return None


def _summary_kind(above: Floats, last: float) -> str | None:
    with np.errstate(all="ignore"):
        total, count = np.nansum(above), np.count_nonzero(~np.isnan(above))
        # Twice the last row is the sum where subtotals stand among the rows. One 1 among zeros is its own sum.
        adds_up = any(abs(total - share * last) <= 5e-4 * abs(last) for share in (1, 2))
        if adds_up and abs(last) > np.nanmax(np.abs(above), initial=0):
            return "sum"
        gap = abs(total / count - last)
        return "mean" if gap < 1e-3 * abs(last) and gap < 1e-2 * np.nanstd(above) else None


def refuse_subtotals(table: Table, names: Sequence[str], kept: Bools) -> None:
    """Totals above or inside a table: the largest response is the exact sum of a run of rows beside it."""
    if table[names[0]].kind != "number":
        return
    columns = [table[name].values for name in names if table[name].kind == "number"]
    row = int(np.where(kept, np.abs(columns[0]), -1).argmax())
    for side, step in (("above", -1), ("below", 1)):
        runs = [values[row::step][1:_LONGEST_RUN] for values in columns]
        matches = np.flatnonzero(np.isclose(np.nancumsum(runs[0]), columns[0][row], rtol=1e-9, atol=0))
        count = int(matches[0]) + 1 if len(matches) else 0
        if count < 2:
            continue
        # Small whole numbers add up by chance.
        telling = [(values, run) for values, run in zip(columns, runs, strict=True) if _is_telling(values[row])]
        chances = [
            _chance(values, row, run[:count])
            for values, run in telling
            if np.isclose(np.nansum(run[:count]), values[row], rtol=1e-9, atol=0)
        ]
        # Among many columns, some add up by chance: there are this many ways to pick them.
        ways = (
            math.lgamma(len(columns) + 1) - math.lgamma(len(chances) + 1) - math.lgamma(len(columns) - len(chances) + 1)
        )
        beyond_chance = len(chances) > 1 and ways + np.log(chances).sum() < np.log(_COINCIDENCE)
        if beyond_chance or (chances and count == len(table) - 1 > _FEW_ROWS):
            raise InputError(
                f"row {table.rows[row]:,} of the table holds the totals of the {count:,} rows {side} it. Leave out "
                'such rows with a filter, as in `filter: region != "Total"`, or keep them with `footer_rows: 0`.',
                ("data",),
            )


def _chance(values: Floats, row: int, parts: Floats) -> float:
    """Roughly how likely it is that unrelated numbers add up to this row's.

    That is the step of their last digit over the column's spread, and less where the row's is among its largest.
    """
    known, terms = values[np.isfinite(values)], np.nan_to_num([*parts, values[row]])
    digits = next((n for n in range(9) if np.allclose(np.round(terms, n), terms, rtol=1e-12, atol=0)), 9)
    hit = 10.0**-digits / max(float(np.ptp(known)), 10.0**-digits)
    as_large = np.mean(np.abs(known) >= abs(values[row]))
    return float(min(1.0, 4 * hit * max(as_large, 0.1)))


def _is_telling(value: float) -> bool:
    return bool(abs(value) >= 100 or value % 1)
