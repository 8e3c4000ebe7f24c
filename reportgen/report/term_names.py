"""Terms and coefficients in the user's labels, in place of R's names such as `factor(cyl)6:wt`."""

from __future__ import annotations

from functools import lru_cache

from reportgen.document.text import superscript
from reportgen.formula import Call, Name, Node, Number, deparse, names_in, parse, quote_name
from reportgen.formula.natural_order import shown_order
from reportgen.report.context import Context
from reportgen.results.effects import Factor, Layout
from reportgen.results.model import Coefficient, OutcomeCoefficient

_AS_FACTOR = ("factor", "as.factor", "relevel", "ordered", "as.ordered", "as.character", "cut")
_TRENDS = {".L": "linear", ".Q": "quadratic", ".C": "cubic"}
_SPLINES = ("ns", "bs", "s")
_SHAPES = {"poly": "polynomial", "ns": "spline", "bs": "spline", "s": "smooth"}


@lru_cache(maxsize=1024)
def node_of(factor: Factor) -> Node:
    return parse(factor.expression)


def function_of(factor: Factor) -> str | None:
    node = node_of(factor)
    return node.function if isinstance(node, Call) else None


def is_spline(factor: Factor) -> bool:
    return function_of(factor) in _SPLINES


def is_raw_power(factor: Factor) -> bool:
    node = node_of(factor)
    raw = dict(node.keywords).get("raw") if isinstance(node, Call) and node.function == "poly" else None
    return raw is not None and deparse(raw) not in ("FALSE", "F", "0")


def is_orthogonal(factor: Factor) -> bool:
    return function_of(factor) == "poly" and not is_raw_power(factor)


def argument(factor: Factor) -> Node:
    """What a factor or a basis is made from."""
    node = node_of(factor)
    while isinstance(node, Call) and node.function in (*_AS_FACTOR, *_SPLINES, "poly") and node.args:
        if names_in(node) != names_in(node.args[0]):
            break
        node = node.args[0]
    return node


def _expression(context: Context, node: Node, first: bool) -> str:
    match node:
        case Name(name):
            return context.heading(name) if first else context.variable(name).label
        case Call("I", (inner,)):
            return _expression(context, inner, first)
        case Call("^", (Name() as base, Number(power))) if power.is_integer() and 0 < power < 100:
            return _expression(context, base, first) + superscript(int(power))
        case Call(function, (Name(name),), ()) if function.isidentifier():
            return f"{function}({context.variable(name).label})"
    return deparse(node)


def variable_name(context: Context, factor: Factor, first: bool = True) -> str:
    return _expression(context, argument(factor), first)


def level_name(context: Context, factor: Factor, level: str) -> str:
    node = argument(factor)
    return context.variable(node.name).level_label(level) if isinstance(node, Name) else level


def _factor_name(context: Context, factor: Factor, first: bool) -> str:
    name = variable_name(context, factor, first)
    if factor.level is not None:
        return f"{name}: {level_name(context, factor, factor.level)}"
    if factor.suffix in _TRENDS:
        return f"{name}, {_TRENDS[factor.suffix]} trend"
    if factor.suffix:
        return factor.expression + factor.suffix
    index = factor.index or 1
    if is_raw_power(factor) and isinstance(argument(factor), Name):
        return name + (superscript(index) if index > 1 else "")
    if function_of(factor) == "poly":
        return f"{name}, degree {index}"
    if is_spline(factor):
        return f"{name}, basis {index}"
    return f"{name}: {one}" if (one := label_of_one(context, factor)) else name


def label_of_one(context: Context, factor: Factor) -> str | None:
    """What a 1 stands for in a column of zeros and ones that the user has labelled."""
    node = node_of(factor)
    labels = context.variable(node.name).level_labels if isinstance(node, Name) else {}
    return labels["1"] if set(labels) == {"0", "1"} else None


def reader_name(context: Context, name: str, first: bool = True) -> str:
    """For R's name of a term or a coefficient of any candidate. One that is not known stays as it is."""
    if layout := context.analysis.reported.layouts.get(name):
        named, own = coefficient_name(context, layout, first=first), context.variable(name).label
        return own if named == own else named  # a column's own name keeps its italics
    for row in (row for model in context.analysis.models for row in model.coefficients):
        if isinstance(row, OutcomeCoefficient) and row.name == name:
            outcome = context.variable(context.analysis.data.response).level_label(row.outcome)
            return f"{outcome}: {reader_name(context, row.term, first=False)}"
    for variable in context.analysis.data.variables:
        if name.startswith(column := quote_name(variable.name)) and name[len(column) :] in ("", *variable.levels):
            return _factor_name(context, Factor(column, name[len(column) :] or None), first)
    layouts = context.analysis.interpretation.layout
    return next((term_name(context, one, first=first) for one in layouts if one.term == name), name)


def coefficient_name(context: Context, layout: Layout, unit: bool = False, first: bool = True) -> str:
    match layout.factors:
        case (Factor(level=None, suffix="") as only,) if unit and not label_of_one(context, only):
            if isinstance(node := node_of(only), Name):
                return context.axis_label(node.name)
    names = [_factor_name(context, factor, first and not place) for place, factor in enumerate(layout.factors)]
    return " × ".join(names) or "Intercept"


def term_name(context: Context, layout: Layout, first: bool = True) -> str:
    names = []
    for position, factor in enumerate(layout.factors):
        name, shape = variable_name(context, factor, first and position == 0), _SHAPES.get(function_of(factor) or "")
        names.append(f"{name} ({shape})" if shape else name)
    return " × ".join(names) or "Intercept"


def in_natural_order(context: Context) -> list[tuple[Layout, Coefficient]]:
    """The reported coefficients in R's order, but for levels such as bins and months, which come in their own."""
    pairs = list(zip(context.analysis.interpretation.layout, context.analysis.reported.coefficients, strict=True))
    terms: dict[str, int] = {}
    levels: dict[str, dict[str, None]] = {}
    for layout, _ in pairs:
        terms.setdefault(layout.term, len(terms))
        for factor in layout.factors:
            if factor.level is not None:
                levels.setdefault(factor.expression, {})[factor.level] = None
    places = {(name, level): i for name, seen in levels.items() for i, level in enumerate(shown_order(list(seen)))}

    def place(layout: Layout) -> list[int]:
        """As in R, the first factor of an interaction varies fastest."""
        return [terms[layout.term], *(places.get((f.expression, f.level or ""), 0) for f in layout.factors[::-1])]

    return sorted(pairs, key=lambda pair: place(pair[0]))
