"""Predictions as CSV."""

from __future__ import annotations

import csv
import io
from typing import Any

from numpy.typing import NDArray

from reportgen.results.common import Records


def to_csv(records: Records) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(map(_as_text, records.columns))
    writer.writerows(zip(*map(_cells, records.columns.values()), strict=True))
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _cells(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "b":
        return ["TRUE" if value else "FALSE" for value in values.tolist()]
    return [_as_text(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in values.tolist()]


def _as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
