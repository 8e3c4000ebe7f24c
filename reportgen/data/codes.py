"""Codes that are written in digits. As numbers, 007 and 7, or 1.1 and 1.10, would become one."""

from __future__ import annotations

import re

import numpy as np

from reportgen.data.column_types import ColumnType
from reportgen.data.numbers import NumberColumn, matches
from reportgen.data.raw import LONG_NUMBER, CellError, tidy
from reportgen.table import Column

_LONG = "^-?[0-9]{16}"  # R, and so a level's name, keeps 15 digits
_ROUNDED = r"^[0-9][.,][0-9]{1,5}E\+(1[1-9]|2[0-9])$"  # a spreadsheet's display of a long number


def needs_spelling(spellings: NumberColumn, numbers: Column, expected: ColumnType) -> bool:
    """Whether a column that names groups or rows must stay text, since these numbers would lose some of its codes."""
    if not expected.codes:
        return False
    if not expected.quantity:
        _refuse_rounded(spellings)
        lossy = f"{_LONG}|^0[0-9]+$|^[0-9]+E[0-9]+$" if expected.verbatim else _LONG
        if spellings.shaped(lossy).any():
            return True
    twins = _merged_rows(spellings, numbers)
    if twins and expected.quantity:
        one, other = map(spellings.cells.text, twins)
        raise CellError(
            f'has both "{one}" and "{other}", which are two codes but one number, and the spec uses the column in '
            "both ways. Under `variables`, give it `type: factor` to keep them apart, or `type: number` to merge them.",
            twins[1],
        )
    return bool(twins)


def _merged_rows(spellings: NumberColumn, numbers: Column) -> list[int]:
    """Two rows whose codes differ and whose numbers do not, if there are any."""
    cells = spellings.cells
    if not spellings.shaped(rf"{_LONG}|^-?0[0-9]|[.,]0*[1-9][0-9]*0$|[0-9][eE]").any():
        return []
    rows = np.unique(cells.codes, return_index=True)[1]
    rows = np.sort(rows[~numbers.missing[rows]])
    texts = cells.texts.to_pylist()
    first: dict[float, tuple[str, int]] = {}
    for row in rows.tolist():
        # Programs write the code 7 as 7.0 where its column has a gap.
        code = re.sub("[.,]0+$", "", tidy(texts[cells.codes[row]]))
        value = numbers.values[row]
        earlier, place = first.setdefault(value if abs(value) < LONG_NUMBER else float(f"{value:.15g}"), (code, row))
        if earlier != code:
            return [place, row]
    return []


def _refuse_rounded(spellings: NumberColumn) -> None:
    if spellings.shaped(r"E\+").any() and (rounded := matches(spellings.texts, _ROUNDED)).any():
        row = spellings.cells.first(rounded)
        raise CellError(
            f'holds codes, but a spreadsheet has rounded one to "{spellings.cells.text(row)}", so that different codes '
            "may now be the same. Export the column again, formatted as text.",
            row,
        )
