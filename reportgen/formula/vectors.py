"""Making columns, and turning one kind of column into another as R does."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula.collation import sort_levels
from reportgen.table import LOGICAL_LEVELS, Column, Kind

_NUMBER = re.compile(r"\s*[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|Inf)\s*")
_GLANCE = 4096  # rows that usually show every level
DAYS = (-719_162, 2_932_896)  # the years 1 to 9999


@dataclass(frozen=True, eq=False)
class Ordered(Column):
    """A factor whose levels have an order, and so polynomial contrasts."""


class Misuse(InputError):
    """A function was given what it cannot take. Whoever called it adds the call to the message."""


def numbers(values: ArrayLike, kind: Kind = "number") -> Column:
    return Column(kind, np.atleast_1d(np.asarray(values, dtype=np.float64)))


def dates(days: ArrayLike) -> Column:
    values = numbers(days).values
    return Column("date", np.where((values >= DAYS[0]) & (values <= DAYS[1]), values, np.nan))


def logicals(truth: ArrayLike, missing: ArrayLike = False) -> Column:
    return numbers(np.where(missing, np.nan, truth), "logical")


def texts(cells: Sequence[str | None]) -> Column:
    levels = tuple(sort_levels({cell for cell in cells if cell is not None}))
    return Column("text", positions(cells, levels), levels)


def positions(cells: Sequence[str | None], levels: Sequence[str]) -> Ints:
    index: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    return np.array([index.get(cell, -1) for cell in cells], dtype=np.int32)


def cells_of(column: Column) -> list[str | None]:
    """Each value as text. For short vectors, such as levels and labels."""
    return [None if missing else column.text(row) for row, missing in enumerate(column.missing)]


def numeric(column: Column) -> Floats:
    if column.coded:
        example = f' such as "{column.levels[0][:40]}"' if column.levels else ""
        what = "text" if column.kind == "text" else "a factor's levels"
        raise Misuse(f"needs numbers, and was given {what}{example}. Use a column of numbers, or a comparison.")
    return column.values


def read_number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) else np.nan


def spread(per_level: Column, codes: Ints) -> Column:
    """Give each row its level's value, so that slow work on text is done once for each level."""
    padded = np.append(per_level.values, -1 if per_level.coded else np.nan).astype(per_level.values.dtype)
    return replace(per_level, values=padded[codes])


def by_level(column: Column, change: Callable[[tuple[str, ...]], Column]) -> Column:
    coded = column if column.coded else as_factor(column)
    return spread(change(coded.levels), coded.values)


def as_text(column: Column) -> Column:
    return column if column.kind == "text" else by_level(column, texts)


def as_factor(column: Column) -> Column:
    """R's factor(): the levels that occur, in order."""
    levels = levels_of(column)
    return replace(column, kind="factor", values=recode(column, levels), levels=levels)


def levels_of(column: Column) -> tuple[str, ...]:
    if not column.coded:
        distinct = np.unique(column.values)
        return tuple(dict.fromkeys(cell for cell in cells_of(replace(column, values=distinct)) if cell is not None))
    seen = np.zeros(len(column.levels) + 1, dtype=bool)
    seen[column.values[:_GLANCE]] = True
    if not seen[:-1].all():
        seen[column.values] = True
    return tuple(column.levels[code] for code in np.flatnonzero(seen[:-1]))


def recode(column: Column, levels: tuple[str, ...]) -> Ints:
    """Each row's place among these levels, matched by its text; -1 where it has none."""
    if column.coded:
        return column.values if column.levels == levels else _translation(column.levels, levels)[column.values]
    if column.kind == "logical":
        return np.asarray(_translation(LOGICAL_LEVELS, levels)[np.fmin(column.values, 2).astype(np.intp)])
    values, codes = _level_values(column.kind, levels)
    nearest = np.searchsorted(values[:-1], column.values)
    result = codes[nearest]
    if (inexact := values[nearest] != column.values).any():
        distinct, which = np.unique(column.values[inexact], return_inverse=True)
        result[inexact] = positions(cells_of(replace(column, values=distinct)), levels)[which]
    return result


@lru_cache(maxsize=128)
def _translation(source: tuple[str, ...], target: tuple[str, ...]) -> Ints:
    return positions([*source, None], target)


@lru_cache(maxsize=128)
def _level_values(kind: Kind, levels: tuple[str, ...]) -> tuple[Floats, Ints]:
    """The values that these levels spell, sorted and closed by NaN, with their codes."""
    guesses = Column(kind, np.array([_read(kind, level) for level in levels], dtype=np.float64))
    exact = np.flatnonzero([cell == level for cell, level in zip(cells_of(guesses), levels, strict=True)])
    codes = exact[np.argsort(guesses.values[exact])]
    return np.append(guesses.values[codes], np.nan), np.append(codes, -1).astype(np.int32)


def _read(kind: Kind, level: str) -> float:
    if kind == "number":
        return read_number(level)
    try:
        return float(dates(np.datetime64(level[:10], "D").astype(np.int64)).values[0])
    except ValueError:
        return np.nan


def common(columns: Sequence[Column]) -> list[Column]:
    """The columns in one kind, with the same levels if that is text."""
    if any(column.coded for column in columns):
        coded = [column if column.coded else as_factor(column) for column in columns]
        levels = tuple(sort_levels({level for column in coded for level in column.levels}))
        return [Column("text", recode(column, levels), levels) for column in coded]
    kinds = {column.kind for column in columns} - {"logical"}
    kind: Kind = "date" if kinds == {"date"} else "number" if kinds else "logical"
    return [Column(kind, column.values) for column in columns]
