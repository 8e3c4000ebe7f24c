"""The rows that a plot can draw, with each column in the form that its role needs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reportgen.analyses.plot.choices import COLOR_KEYS, choose_kind, nodes_of
from reportgen.analyses.plot.result import Mapped, PlotLayout
from reportgen.arrays import Floats, Ints
from reportgen.data import Dataset
from reportgen.data.guards import spelling_faults
from reportgen.errors import InputError, Key, blame
from reportgen.formula import Call, Name, Node, Ordered, as_factor, column_or_name, deparse, evaluate, recode
from reportgen.formula.natural_order import shown_order
from reportgen.report.numbers import Numbers
from reportgen.spec.keys import Spec
from reportgen.spec.keys.plot import PlotKind, PlotSpec
from reportgen.table import Column, to_date

MOST_LEVELS, _MOST_COLORS, _MOST_FACETS, _MOST_CROSSED = 52, 12, 30, 6
MOST_ACROSS = 5  # facets of one column in a row
_FEW_VALUES = 8  # numbers with no more values than this are coloured one by one
_RANGES = 5
_X, _Y, _WEIGHTS, _LOG = (("plot", key) for key in ("x", "y", "weights", "log"))
_SAME_VALUES = ("factor", "as.factor", "ordered", "as.ordered", "as.character", "relevel", "cut")
_NOTHING_LEFT = {
    "undefined": "has no finite value in any row that is left to draw.",
    "log": "leaves nothing to draw, because no row is above zero. Remove it.",
    "weightless": "is zero in every row, which leaves nothing to draw.",
}


@dataclass(frozen=True, eq=False)
class PlotRows:
    """Arrays of shape (rows,). Groups are numbered from 0, and a log axis has base-10 logarithms."""

    x: Floats
    y: Floats
    color: Ints
    facet: Ints  # the panel, row by row
    weights: Floats
    columns: tuple[Floats, ...] = ()

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: Ints) -> PlotRows:
        columns = tuple(values[rows] for values in self.columns)
        return PlotRows(self.x[rows], self.y[rows], self.color[rows], self.facet[rows], self.weights[rows], columns)

    def split(self, codes: Ints) -> Iterator[tuple[int, PlotRows]]:
        """Each code that occurs, with its rows."""
        order = np.argsort(codes.astype(np.int16), kind="stable")
        ends = np.cumsum(np.bincount(codes))
        return ((code, self.take(rows)) for code, rows in enumerate(np.split(order, ends[:-1])) if len(rows))


def arrange(spec: Spec, dataset: Dataset) -> tuple[PlotLayout, PlotRows, dict[str, int]]:
    """Also gives the number of rows lost, by reason."""
    plot = spec.plot
    assert plot
    nodes = nodes_of(plot, list(dataset.table.columns))
    columns = {}
    for key, node in nodes.items():
        with blame(*key):
            columns[key] = evaluate(node, dataset.table)
    labelled = [Name(variable.name) for variable in dataset.summary.variables if variable.level_labels]
    if nodes.get(_X) in labelled and not (plot.kind or plot.line):  # numbers with labels stand for groups
        columns[_X] = as_factor(columns[_X])
    kind = choose_kind(plot, columns)
    color: Key | None = next((("plot", key) for key in COLOR_KEYS if ("plot", key) in nodes), None)
    x, y, sideways = _axes(kind, columns)
    if kind == "bar" and y and columns[y].categorical:
        if color:
            raise InputError('holds groups, and so do "x" and the colours. Move one of them to "facet".', y)
        color, y = y, None
    pairs = [key for key in nodes if key[1] == "columns"]
    logged = _logged(plot, kind, [key for key in (x, y) if key], pairs)
    grouped = kind in ("bar", "box", "means") or (kind == "line" and columns[_X].categorical)
    if grouped and x in logged:
        raise InputError(f'cannot apply to "{x[1]}", which holds the groups. Name the other axis.', _LOG)

    roles = _Roles(spec, dataset, nodes, columns, logged)
    layout = PlotLayout(
        kind,
        x=roles.along_axis(x, grouped) if x else None,
        y=roles.outcome(y, kind) if y else None,
        color=roles.colors(color, x if grouped else None) if color else None,
        facets=roles.facets([key for key in nodes if key[1] == "facet"]),
        columns=tuple(roles.numbers(key) for key in pairs),
        weights=roles.numbers(_WEIGHTS) if _WEIGHTS in nodes else None,
        free_scales=plot.free_scales,
        sideways=sideways,
    )
    _refuse_crowding(layout)
    zeros, values = np.zeros(roles.count), roles.values
    facet = zeros
    for index, mapped in enumerate(layout.facets):
        facet = facet * len(mapped.levels) + values["plot", "facet", index]
    rows = PlotRows(
        values[x] if x else zeros,
        values[y] if y else zeros,
        (values[color] if color else zeros).astype(int),
        facet.astype(int),
        values.get(_WEIGHTS, zeros + 1),
        tuple(values[key] for key in pairs),
    )
    return layout, rows, roles.lost


def _refuse_crowding(layout: PlotLayout) -> None:
    """Every group's name must have a line of its own, in each row of panels."""
    if layout.x and layout.facets:
        groups, rows = len(layout.x.levels), len(layout.facets[0].levels)
        if groups * (rows if layout.facets[1:] else math.ceil(rows / MOST_ACROSS)) > MOST_LEVELS:
            problem = f"makes too many panels to name {groups} groups in each."
            raise InputError(f"{problem} Filter the rows, or merge some groups.", ("plot", "facet"))


def _axes(kind: PlotKind, columns: Mapping[Key, Column]) -> tuple[Key | None, Key | None, bool]:
    """The keys that play x and y, and whether the plot lies on its side."""
    x, y = (key if key in columns else None for key in (_X, _Y))
    if kind in ("bar", "box", "means") and x and y and columns[y].categorical and not columns[x].categorical:
        return y, x, True
    if x and y:
        return x, y, False
    if kind in ("box", "qq"):
        return None, x or y, kind == "box" and y is None
    return x or y, None, kind == "bar" and x is None


def _logged(plot: PlotSpec, kind: PlotKind, axes: list[Key], pairs: list[Key]) -> list[Key]:
    if plot.log is None:
        return []
    if kind == "bar":
        raise InputError('cannot apply to bars, which start at zero. Try "kind: means".', _LOG)
    if plot.summary == "sum" and plot.log != "x":
        raise InputError('cannot apply to sums. Remove "summary", or sum the rows beforehand.', _LOG)
    if pairs and plot.log != "both":
        raise InputError('must be "both" for all pairs. For one column, list it as log(x).', _LOG)
    if pairs or kind == "qq":
        return pairs or axes
    wanted = [_X, _Y] if plot.log == "both" else [("plot", plot.log)]
    if absent := [key for key in wanted if key not in axes]:
        raise InputError(f'names the {absent[0][1]} axis, but the plot has no "{absent[0][1]}" column.', _LOG)
    return list(wanted)


class _Roles:
    """Drops the rows that cannot be drawn. Each method gives a key its role, and leaves its numbers in `values`."""

    def __init__(
        self, spec: Spec, dataset: Dataset, nodes: Mapping[Key, Node], columns: Mapping[Key, Column], logged: list[Key]
    ) -> None:
        self._nodes, self._logged = nodes, logged
        self._variables = {variable.name: variable for variable in dataset.summary.variables}
        self._declared = {column_or_name(name, self._variables) for name, one in spec.variables.items() if one.levels}
        self.values: dict[Key, Floats] = {}
        self.lost: dict[str, int] = {}

        for key, column in columns.items():
            if (key in logged or key == _WEIGHTS) and column.kind != "number":
                problem = f'needs numbers, and "{deparse(nodes[key])}" holds none.'
                raise InputError(f"{problem} Remove it.", _LOG if key in logged else key)
        unusable = [("undefined", key, c.missing | np.isinf(c.values)) for key, c in columns.items()]
        unusable += [("log", _LOG, columns[key].values <= 0) for key in logged]
        if weights := columns.get(_WEIGHTS):
            if (weights.values < 0).any():
                row = dataset.table.rows[(weights.values < 0).argmax()]
                raise InputError(f"is negative in row {row:,}. Weights must be zero or more.", _WEIGHTS)
            unusable.append(("weightless", _WEIGHTS, weights.values == 0))
        kept = np.ones(len(dataset.table), dtype=bool)
        for reason, key, rows in unusable:
            if count := int((kept & rows).sum()):
                self.lost[reason] = self.lost.get(reason, 0) + count
                kept &= ~rows
            if not kept.any():
                raise InputError(_NOTHING_LEFT[reason], key)
        self.count = int(kept.sum())
        self._columns = {key: column.take(kept) for key, column in columns.items()}

    def numbers(self, key: Key) -> Mapped:
        column, node, log = self._columns[key], self._nodes[key], key in self._logged
        if column.categorical:
            problem = f'needs numbers, but "{deparse(node)}" holds groups, such as "{column.text(0)[:40]}".'
            raise InputError(f'{problem} Give it as "color" or "facet", or use the kind bar, box or means.', key)
        self.values[key] = np.log10(column.values) if log else column.values
        whole = bool((column.values == column.values.round()).all())
        return Mapped(node, _column_of(node), "date" if column.kind == "date" else "number", log=log, whole=whole)

    def along_axis(self, key: Key, grouped: bool) -> Mapped:
        remedy = "Filter the rows, or make ranges as in cut(x, 5)."
        return self._groups(key, MOST_LEVELS, remedy) if grouped else self.numbers(key)

    def outcome(self, key: Key, kind: PlotKind) -> Mapped:
        column = self._columns[key]
        if kind == "scatter" and column.categorical and len(as_factor(column).levels) == 2:
            return replace(self._groups(key, 2, ""), kind="events")
        if column.kind == "date" and kind == "bar":
            raise InputError('holds dates, which give a bar no height. Try "kind: box".', key)
        return self.numbers(key)

    def colors(self, key: Key, groups: Key | None) -> Mapped:
        column, node = self._columns[key], self._nodes[key]
        if groups and self._nodes[groups] == node:
            return self._groups(key, _MOST_COLORS, "The axis names them already, so remove the colours.")
        if column.categorical or len(np.unique(column.values)) <= _FEW_VALUES:
            return self._groups(key, _MOST_COLORS, 'Give it as "facet" or "x", or filter the rows.')
        breaks = _round_quantiles(column)
        self.values[key] = np.searchsorted(breaks, column.values, side="right").astype(float)
        ends = [str(to_date(end)) if column.kind == "date" else _in_full(end) for end in breaks]
        names = (f"< {ends[0]}", *(f"{low} to < {high}" for low, high in pairwise(ends)), f"≥ {ends[-1]}")
        return Mapped(node, _column_of(node), "ranges", names, names, tuple(breaks))

    def facets(self, keys: list[Key]) -> tuple[Mapped, ...]:
        remedy = "Filter the rows, or merge some groups."
        most = _MOST_FACETS if len(keys) == 1 else _MOST_CROSSED
        return tuple(self._groups(key, most, remedy) for key in keys)

    def _groups(self, key: Key, most: int, remedy: str) -> Mapped:
        column, node = self._columns[key], self._nodes[key]
        if (count := len(np.unique(column.values))) > most:
            problem = f'"{deparse(node)}" has {count:,} different values, and no more than {most} can be shown here.'
            raise InputError(f"{problem} {remedy}", key)
        factor = as_factor(column)
        name, levels = _column_of(node), factor.levels
        if name and name not in self._declared and (faults := list(spelling_faults(name, factor, key))):
            raise InputError(faults)
        if name not in self._declared and not isinstance(column, Ordered):
            levels = tuple(shown_order(levels))
        self.values[key] = recode(column, levels).astype(float)
        labels = tuple(map(self._variables[name].level_label, levels)) if name else levels
        return Mapped(node, name, "groups", levels, labels)


def _column_of(node: Node) -> str | None:
    while isinstance(node, Call) and node.function in _SAME_VALUES and node.args:
        node = node.args[0]
    return node.name if isinstance(node, Name) else None


def _round_quantiles(column: Column) -> list[float]:
    """Round numbers that part the rows into ranges of about one size, none of them empty."""
    values = np.sort(column.values)
    if len(np.unique(np.quantile(values, np.linspace(0, 1, _RANGES + 1)))) <= 3:  # most rows have one value
        values = np.unique(values)
    quantiles = np.unique(np.quantile(values, np.arange(1, _RANGES) / _RANGES))
    decimals = 0 if column.kind == "date" else -math.floor(math.log10(np.diff(quantiles).min(initial=np.ptp(values))))
    breaks: list[float] = []
    for end in np.round(quantiles, decimals).tolist():
        below = np.searchsorted(values, breaks[-1]) if breaks else 0
        if below < np.searchsorted(values, end) < len(values):
            breaks.append(end)
    return breaks or [float(values[-1])]


def _in_full(value: float) -> str:
    """As on an axis, a number that may be a year has no comma."""
    text = Numbers().exact(value)
    return text.replace(",", "") if abs(value) < 3000 else text
