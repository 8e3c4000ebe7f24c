"""Users' text and R's expressions as TeX."""

from __future__ import annotations

from collections.abc import Callable

from reportgen.formula import Call, Name, Node, Number, deparse

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "{}$&#%_"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
    }
)
_FUNCTIONS = {
    "log": r"\log",
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
    "exp": r"\exp",
    "sin": r"\sin",
    "cos": r"\cos",
}
_OPERATORS = {"+": "+", "-": "-", "*": r"\times", "/": "/"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_TIGHTEST = 4


def escape_tex(text: str) -> str:
    r"""Text that reads as itself inside `\text{}`."""
    return " ".join(text.split("\n")).translate(_ESCAPES)


def text_tex(text: str) -> str:
    return rf"\text{{{escape_tex(text)}}}"


def number_tex(value: float, digits: int) -> str:
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if value == 0 or -5 < int(power) < max(digits, 7):
        return f"{value:.{max(digits - 1 - int(power), 0) if value else 0}f}"
    return rf"{mantissa} \times 10^{{{int(power)}}}"


def expression_tex(node: Node, label: Callable[[str], str], binding: int = 0) -> str:
    """Arithmetic and the usual functions as maths; anything else as it was typed."""
    if isinstance(node, Name):
        return text_tex(label(node.name))
    if isinstance(node, Number):
        return deparse(node)
    if not isinstance(node, Call) or node.keywords:
        return text_tex(deparse(node))
    function, args = node.function, node.args
    if function in ("I", "(", "offset") and len(args) == 1:
        return expression_tex(args[0], label, binding)
    if function == "sqrt" and len(args) == 1:
        return f"{expression_tex(args[0], label, _TIGHTEST)}^{{1/2}}"
    if function in _FUNCTIONS and len(args) == 1:
        inner = f"{_FUNCTIONS[function]}({expression_tex(args[0], label)})"
        return f"({inner})" if binding == _TIGHTEST else inner
    if function not in _BINDING or len(args) < 2:
        return text_tex(deparse(node))
    own = _BINDING[function]
    if function == "^":
        tex = f"{expression_tex(args[0], label, _TIGHTEST)}^{{{expression_tex(args[1], label)}}}"
    else:
        operands = (expression_tex(arg, label, own + (position > 0)) for position, arg in enumerate(args))
        tex = f" {_OPERATORS[function]} ".join(operands)
    return f"({tex})" if own < binding else tex
