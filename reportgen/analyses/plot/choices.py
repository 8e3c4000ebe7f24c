"""What the spec asks for: its columns, the kind of plot, and whether they suit each other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from reportgen.data.plan import Needs
from reportgen.errors import Fault, InputError, Key, collecting
from reportgen.formula import Name, Node, find_column, names_in, parse_expression
from reportgen.report.rscript.formulas import functions_in
from reportgen.spec.keys import Spec
from reportgen.spec.keys.plot import PlotKind, PlotSpec
from reportgen.table import Column

COLOR_KEYS = ("color", "colour", "fill")
_MOST_BARS = 2000
_OF_ONE_COLUMN = ("histogram", "density", "qq")
_KINDS_WITH: Mapping[str, tuple[PlotKind, ...]] = {
    "facet": ("histogram", "density", "bar", "box", "scatter", "line", "means", "qq"),
    "free_scales": ("box", "scatter", "line", "means"),
    "columns": ("pairs",),
    "line": ("scatter",),
    "band": ("scatter",),
    "closed": ("histogram",),
    "bins": ("histogram",),
    "binwidth": ("histogram",),
    "position": ("bar", "histogram"),
    "summary": ("bar", "line"),
    "error_bars": ("means",),
    "points": ("box",),
    "weights": ("histogram", "density", "bar", "scatter", "line"),
}


def nodes_of(plot: PlotSpec, columns: Sequence[str]) -> dict[Key, Node]:
    """What each key of the spec names."""
    texts: dict[Key, str | None] = {("plot", key): getattr(plot, key) for key in ("y", "x", *COLOR_KEYS, "weights")}
    for listed in ("columns", "facet"):
        texts |= {("plot", listed, index): text for index, text in enumerate(getattr(plot, listed))}
    faults = list(_faults_between_keys(plot))
    nodes = {}
    for key, text in texts.items():
        if text is not None:
            with collecting(faults, key):
                nodes[key] = _node(text, columns)
    if faults:
        raise InputError(faults)
    return nodes


def needs(spec: Spec, columns: Sequence[str], index: Sequence[str]) -> Needs:
    assert spec.plot
    nodes = nodes_of(spec.plot, columns).values()
    names = dict.fromkeys(name for node in nodes for name in names_in(node))
    return Needs(tuple(names), complete="none" if asks_about_gaps(nodes) else "all")


def asks_about_gaps(nodes: Iterable[Node]) -> bool:
    """Whether the rows with missing values are wanted, as for `color: is.na(income)`."""
    return any("is.na" in functions_in(node) for node in nodes)


def _node(text: str, columns: Sequence[str]) -> Node:
    """A column's name needs no backticks, whatever is in it."""
    try:
        return Name(find_column(text, columns))
    except InputError:
        if not set(text) & set("()`+-*/^<>=%"):
            raise
    node = parse_expression(text, columns)
    if not names_in(node):
        raise InputError("uses no column. Name one.")
    return node


def _faults_between_keys(plot: PlotSpec) -> Iterator[Fault]:
    if bool(plot.x or plot.y) == bool(plot.columns):
        yield Fault('takes either "x", with or without "y", or "columns" for all pairs.', ("plot",))
    if len(plot.columns) == 1:
        yield Fault('needs two columns or more. For one, write "x".', ("plot", "columns"))
    if len(colors := {getattr(plot, key): key for key in COLOR_KEYS if getattr(plot, key)}) > 1:
        problem = 'is a second column for the colours, which show only one. Move one of the two to "facet".'
        yield Fault(problem, ("plot", list(colors.values())[1]))
    if plot.free_scales and not (plot.y and len(plot.facet) == 1):
        yield Fault('needs a "y" and one "facet". Add them, or remove it.', ("plot", "free_scales"))
    if plot.prediction_band and (plot.line != "lm" or plot.weights):
        yield Fault('needs "line: lm" and no weights. Change those, or remove it.', ("plot", "prediction_band"))
    if plot.bins and plot.binwidth:
        yield Fault('cannot stand beside "bins". Keep one.', ("plot", "binwidth"))


def choose_kind(plot: PlotSpec, columns: Mapping[Key, Column]) -> PlotKind:
    x, y = columns.get(("plot", "x")), columns.get(("plot", "y"))
    kind = plot.kind or _default_kind(plot, x, y)
    if kind == "box" and not (plot.kind or plot.log) and plot.points is None and _is_table_of_values(columns):
        kind = "bar"
    for key, kinds in _KINDS_WITH.items():
        if key in plot.model_fields_set and kind not in kinds:
            problem = f"does not apply to a {kind} plot, only to: {', '.join(kinds)}."
            raise InputError(f'{problem} Remove it, or change "kind".', ("plot", key))
    if kind == "pairs" and not plot.columns:
        raise InputError('needs "columns" in place of "x" and "y", as in columns: [a, b, c].', ("plot", "kind"))
    if kind in _OF_ONE_COLUMN and x and y:
        raise InputError(f'a {kind} plot shows one column. Give the groups as "color" or "facet".', ("plot", "y"))
    if kind in ("scatter", "line", "means") and not (x and y):
        raise InputError(f'a {kind} plot needs both "x" and "y".', ("plot",))
    if kind == "scatter" and plot.weights and not plot.line:
        raise InputError('would change nothing in a scatter plot. Add a "line", or remove it.', ("plot", "weights"))
    if plot.summary and not (x and y):
        raise InputError('needs a "y" to summarize. Without one, bars count rows.', ("plot", "summary"))
    return kind


def _is_table_of_values(columns: Mapping[Key, Column]) -> bool:
    """Whether each group has one number, which leaves nothing for a box to show."""
    axes = [column for key, column in columns.items() if key[1] in ("x", "y")]
    if len(axes[0]) > _MOST_BARS or any(column.kind == "date" for column in axes):
        return False
    groups = [column.values for key, column in columns.items() if column.categorical or key[1] == "facet"]
    return len(set(zip(*groups, strict=True))) == len(axes[0])


def _default_kind(plot: PlotSpec, x: Column | None, y: Column | None) -> PlotKind:
    given = [column for column in (x, y) if column]
    groups = sum(column.categorical for column in given)
    if plot.columns:
        return "pairs"
    if plot.line:
        return "scatter"
    if groups == len(given):
        return "bar"
    if not (x and y):
        return "histogram"
    if x.kind == "date" and not groups:
        return "line"
    if not groups:
        return "scatter"
    if plot.position or plot.summary or plot.weights:
        return "bar"
    return "means" if "error_bars" in plot.model_fields_set else "box"
