"""Functions that make factors. Levels and breaks come from the fitted rows unless they are given."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.errors import did_you_mean
from reportgen.formula.arguments import within
from reportgen.formula.learning import Depends, Learnt, finite_values
from reportgen.formula.natural_order import inherent_order, shown_order
from reportgen.formula.vectors import Misuse, Ordered, cells_of, levels_of, numeric, positions, recode
from reportgen.table import Column

_MOST_CELLS = 1_000_000  # combinations of levels in interaction()


def factor(
    x: Column, /, levels: Column | None = None, labels: Column | None = None, *, ordered: bool | None = None
) -> Learnt:
    known = levels_of(x) if levels is None else tuple(cell for cell in cells_of(levels) if cell is not None)
    if len(set(known)) < len(known):
        raise Misuse('repeats a value in "levels". List each once.')
    if labels is not None and len(labels) == 1 < len(known):
        names = tuple(f"{labels.text(0)}{number + 1}" for number in range(len(known)))
    else:
        names = _labels(labels, known)
    if ordered and levels is None and x.coded and not isinstance(x, Ordered):
        _refuse_scrambled(known)
    apply = partial(_factor, known, names, isinstance(x, Ordered) if ordered is None else ordered)
    return Learnt(apply, Depends.LEVELS if levels is None else Depends.NOTHING)


def _refuse_scrambled(levels: tuple[str, ...]) -> None:
    """R would fit its trends across 0-39, 120+, 40-79. Sorting them silently would part our numbers from R's."""
    if inherent_order(levels) and (natural := shown_order(levels)) != list(levels):
        listed = ", ".join(json.dumps(level, ensure_ascii=False) for level in natural)
        raise Misuse(
            f"would put its levels in alphabetical order ({', '.join(levels[:12])}), which gives false trends. "
            f"Give their order, by adding levels = c({listed})."
        )


def ordered(x: Column, /, levels: Column | None = None, labels: Column | None = None) -> Learnt:
    return factor(x, levels, labels, ordered=True)


def relevel(x: Column, /, ref: Column) -> Learnt:
    if not x.coded or isinstance(x, Ordered) or len(ref) != 1:
        raise Misuse('needs an unordered factor and one level, as in relevel(factor(x), ref = "a").')
    levels = x.levels
    by_place = not ref.coded and ref.values[0] in range(1, len(levels) + 1)
    first = levels[int(ref.values[0]) - 1] if by_place else ref.text(0)
    if first not in levels:
        hint = did_you_mean(first, levels) or f" Its levels are {', '.join(levels[:12])}."
        raise Misuse(f'has no level "{first}" in the fitted rows.{hint}')
    levels = (first, *(level for level in levels if level != first))
    return Learnt(partial(_factor, levels, levels, False), Depends.LEVELS)


def _labels(labels: Column | None, levels: tuple[str, ...]) -> tuple[str, ...]:
    if labels is None:
        return levels
    if len(labels) != len(levels):
        raise Misuse(f"has {len(labels)} labels for {len(levels)} levels. Give one label for each.")
    return tuple(map(labels.text, range(len(labels))))


def _factor(levels: tuple[str, ...], labels: tuple[str, ...], is_ordered: bool, x: Column) -> Column:
    return _labelled(recode(x, levels), labels, is_ordered)


def _labelled(codes: Ints, labels: tuple[str, ...], is_ordered: bool) -> Column:
    merged = tuple(dict.fromkeys(labels))
    if len(merged) < len(labels):
        codes = positions([*labels, None], merged)[codes]
    return (Ordered if is_ordered else Column)("factor", codes.astype(np.int32, copy=False), merged)


def interaction(first: Column, /, *rest: Column, drop: bool = False, sep: str = ".") -> Learnt:
    levels = [levels_of(column) for column in (first, *rest)]
    if math.prod(map(len, levels)) > _MOST_CELLS:
        raise Misuse(f"has more than {_MOST_CELLS:,} combinations of levels. Combine fewer columns.")
    labels = tuple(sep.join(cell[::-1]) for cell in product(*levels[::-1]))
    return Learnt(partial(_combine, levels, labels), Depends.LEVELS)


def _combine(levels: Sequence[tuple[str, ...]], labels: tuple[str, ...], *columns: Column) -> Column:
    cell, missing = np.zeros(1, dtype=np.int64), np.zeros(1, dtype=bool)
    for known, column in zip(levels[::-1], columns[::-1], strict=True):
        codes = recode(column, known)
        cell, missing = cell * len(known) + codes, missing | (codes < 0)
    return _labelled(np.where(missing, -1, cell), labels, False)


def cut(
    x: Column,
    /,
    breaks: Floats,
    labels: Column | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Learnt:
    if x.kind == "date":
        raise Misuse('cannot cut dates. Use format(day, "%Y-%m"), quarters(day) or a comparison.')
    within("dig.lab", dig_lab, 1, 17)
    edges = np.sort(breaks) if len(breaks) > 1 else _even_breaks(finite_values(x), breaks.sum())
    if not (edges[1:] > edges[:-1]).all():
        raise Misuse("has breaks that are not all different. Use fewer breaks.")
    as_numbers = labels is not None and labels.kind == "logical" and labels.values.tolist() == [0]
    names = None if as_numbers else _labels(labels, _intervals(edges, right, include_lowest, dig_lab))
    apply = partial(_bin, edges, right, include_lowest, names, ordered_result)
    return Learnt(apply, Depends.NOTHING if len(breaks) > 1 else Depends.ROWS)


def _even_breaks(values: Floats, count: float) -> Floats:
    if not 2 <= count <= limits.MODEL_COLUMNS:
        raise Misuse(f"needs break points, or a number of intervals between 2 and {limits.MODEL_COLUMNS:,}.")
    low, high = values.min(), values.max()
    margin = ((high - low) or abs(low) or 1) / 1000
    edges = np.linspace(*((low, high) if high > low else (low - margin, high + margin)), int(count) + 1)
    edges[[0, -1]] = low - margin, high + margin
    return edges


def _intervals(edges: Floats, right: bool, include_lowest: bool, digits: int) -> tuple[str, ...]:
    for precision in range(digits, 18):
        ends = [f"{edge + 0.0:.{precision}g}".replace("-inf", "-Inf").replace("inf", " Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    names = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if include_lowest:
        closed = 0 if right else -1
        names[closed] = f"[{names[closed][1:-1]}]"
    return tuple(names)


def _bin(
    edges: Floats, right: bool, include_lowest: bool, labels: tuple[str, ...] | None, is_ordered: bool, x: Column
) -> Column:
    values, count = numeric(x), len(edges) - 1
    codes = np.searchsorted(edges, values, "left" if right else "right") - 1
    codes[codes == count] = -1
    if include_lowest:
        codes[values == edges[0 if right else -1]] = 0 if right else count - 1
    if labels is None:
        return Column("number", np.where(codes < 0, np.nan, codes + 1))
    return _labelled(codes, labels, is_ordered)


LEARNERS: dict[str, Callable[..., Learnt]] = {
    "factor": factor,
    "as.factor": factor,
    "droplevels": factor,
    "ordered": ordered,
    "as.ordered": ordered,
    "relevel": relevel,
    "interaction": interaction,
    "cut": cut,
}
