"""Formulas rewritten where R, given them as typed, would not do what the report did."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.formula import Call, Constant, Formula, Name, Node, Number, deparse, names_in, parse, substitute, walk
from reportgen.formula.arguments import match_arguments
from reportgen.formula.catalogue import FUNCTIONS, SUMMARIES, varies
from reportgen.formula.nodes import DOT
from reportgen.report.rscript.code import column, raw
from reportgen.table import Kind

# R's cut(x, n), with the breaks made explicit.
EVEN_BREAKS = (
    "even_breaks <- function(x, n) seq(min(x), max(x), length.out = n + 1) + "
    "c(-1, numeric(n - 1), 1) * diff(range(x)) / 1000"
)
_FORMULA_OPERATORS = ("~", "+", "-", "*", "/", ":", "^", "%in%", "(")
_FACTORS = ("factor", "as.factor", "ordered", "as.ordered")
_INVERSES = {"log": "exp(p)", "log2": "2^p", "log10": "10^p", "log1p": "expm1(p)", "sqrt": "pmax(p, 0)^2"}
_INVERSES |= {"exp": "log(pmax(p, 0))", "-": "-p", **dict.fromkeys(("(", "I", "+", "as.numeric"), "p")}


def spelt_for(formula: Formula, columns: Sequence[str]) -> Node:
    """The formula as typed if it means the same on just these columns; else with a dot, or term by term."""
    typed, smooth = set(names_in(formula.node)), "s" in functions_in(formula.node)
    known = typed <= (set(columns) if smooth else {*columns, DOT.name})  # mgcv has no dot
    if known and (DOT.name not in typed or Formula.parse(formula.node, columns).terms == formula.terms):
        return formula.node
    rest = [(Name(name),) for name in columns if name not in names_in(formula.response)]
    parts: list[Node] = [Call(":", t.variables) if len(t.variables) > 1 else t.variables[0] for t in formula.terms]
    if len(parts) > 3 and [term.variables for term in formula.terms] == rest:
        parts = [DOT]
    if not formula.intercept:
        parts.insert(0, Number(0))
    parts = [*parts, *formula.offsets] or [Number(1)]
    return Call("~", (formula.response, Call("+", tuple(parts)) if len(parts) > 1 else parts[0]))


def with_sizes(formula: Node, sizes: Sequence[int]) -> Node:
    """Each s() with the size that its basis had. Where there are few distinct values, mgcv's own is too large."""
    smooths = dict.fromkeys(part for part in walk(formula) if isinstance(part, Call) and part.function == "s")
    smaller = {smooth: size for smooth, size in zip(smooths, sizes, strict=False) if size != 10}

    def sized(node: Node) -> Node:
        if isinstance(node, Call) and node in smaller:
            return Call("s", node.args[:1], tuple({**dict(node.keywords), "k": Number(smaller[node])}.items()))
        return node.map(sized) if isinstance(node, Call) else node

    return sized(formula)


@dataclass(frozen=True)
class Rewriter:
    frame: str  # the fitted rows' name in the script
    kinds: Mapping[str, Kind]  # of the columns
    replays: bool  # whether other rows are predicted, for which R would take mean(x) and the like afresh

    def __call__(self, node: Node, *, term: bool = True) -> Node:
        """`term` says that the node is a variable of the formula, whose levels and scaling R does remember."""
        if not isinstance(node, Call):
            return node
        if self.replays and node.function in SUMMARIES:
            return self.fitted(node)
        inner = term and node.function in _FORMULA_OPERATORS
        call = node.map(lambda child: self(child, term=inner))
        if call.function == "s":
            return replace(call, package=None)
        if not inner and call.function == "-" and [self.kind(part) for part in node.args] == ["date", "date"]:
            return Call("as.numeric", (call,))  # R takes no logs or powers of a difference of dates
        if call.function in ("ifelse", "startsWith", "endsWith", "nchar"):  # R does not take a factor for its text
            return call.map(lambda part: Call("as.character", (part,)) if self.kind(part) == "factor" else part)
        if call.function == "relevel" and call.args and self.kind(call.args[0]) == "text":
            return replace(call, args=(self(Call("factor", call.args[:1]), term=False), *call.args[1:]))
        return self._remembering(call, term) if self.replays and not inner else call

    def kind(self, node: Node) -> Kind | None:
        """Where it is plain from the tree."""
        match node:
            case Call("as.Date"):
                return "date"
            case Call("min" | "max" | "median" | "mean", (first,)):
                return self.kind(first)
        return self.kinds.get(node.name) if isinstance(node, Name) else None

    def fitted(self, node: Node) -> Node:
        return substitute(node, {name: raw(column(self.frame, name)) for name in names_in(node)})

    def _remembering(self, call: Call, term: bool) -> Node:
        if call.function not in (*_FACTORS, "scale", "cut"):
            return call
        (x,), options = match_arguments(call, FUNCTIONS[call.function])
        fitted = self.fitted(x)
        if call.function == "scale" and not options and not term:
            return Call("scale", (x, Call("mean", (fitted,)), Call("sd", (fitted,))))
        if call.function == "cut" and isinstance(count := options["breaks"], Number):
            return call.map(lambda part: Call("even_breaks", (fitted, count)) if part is count else part)
        if call.function in _FACTORS and "levels" not in options and ("labels" in options or not term):
            levels = ("levels", Call("levels", (Call("factor", (fitted,)),)))
            return Call(call.function.removeprefix("as."), (x,), (levels, *options.items()))
        return call


def undo(response: Node, scale: str | None, rewrite: Rewriter) -> tuple[str, Node]:
    """R code that takes a prediction `p` of the left side to the outcome, and that outcome.

    `scale` is where the fit stopped undoing the left side, if that was short of a column.
    """
    value: Node = raw("p")
    while isinstance(response, Call) and deparse(response) != scale:
        varying = [part for part in response.children if varies(part)]
        if len(varying) != 1 or (inverse := _inverse(response, varying[0], value, rewrite)) is None:
            break
        value, response = inverse, varying[0]
    return deparse(value), response


def _inverse(call: Call, inner: Node, value: Node, rewrite: Rewriter) -> Node | None:
    others = [rewrite.fitted(part) for part in call.children if part is not inner]
    if call.function == "scale":
        scaled = deparse(rewrite.fitted(call))
        pairs = f"c({scaled}), {deparse(rewrite.fitted(inner))}"
        return raw(f"c(cbind(1, {deparse(value)}) %*% coef(lsfit({pairs})))")
    if not others and call.function in _INVERSES:
        return substitute(parse(_INVERSES[call.function]), {"p": value})
    if len(others) != 1:
        return None
    first, constant = call.children[0] is inner, others[0]
    odd = isinstance(constant, Number) and constant.value % 2 == 1
    inverses = {
        "+": "p - k",
        "-": "p + k" if first else "k - p",
        "*": "p / k",
        "/": "p * k" if first else "k / p",
        "^": "sign(p) * abs(p)^(1 / k)" if odd or constant == Call("-", (Number(1),)) else "pmax(p, 0)^(1 / k)",
        "log": "k^p",
    }
    text = inverses.get(call.function)
    return substitute(parse(text), {"p": value, "k": constant}) if text else None


def functions_in(node: Node) -> set[str]:
    return {part.function for part in walk(node) if isinstance(part, Call) and part.package in (None, "mgcv")}


def has_high_powers(node: Node) -> bool:
    """Whether R's default tolerance might drop a power that the report keeps."""
    for part in walk(node):
        match part:
            case Call("I", (Call("^", (Name(), Number(power))),)) if power >= 3:
                return True
            case Call("I", (Call("^", (Name(), Constant())),)):  # a sweep's value
                return True
            case Call("poly") if "raw" in match_arguments(part, FUNCTIONS["poly"])[1]:
                return True
    return False
