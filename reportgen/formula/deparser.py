"""A tree back to text, spelt and spaced as R does it. Term names come from here, and so does safe R code."""

from __future__ import annotations

import re

from reportgen.formula.nodes import Call, Constant, Name, Node, Number, String
from reportgen.formula.tokens import BINARY, ESCAPES, UNARY
from reportgen.table import number_text

_TIGHT = ("/", "^", ":", "%%", "%/%")
_PLAIN_NAME = re.compile(r"(?:[^\W\d_]|\.(?!\d))[\w.]*")
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|character|complex)_)?"
)
_ESCAPED = {character: f"\\{letter}" for letter, character in ESCAPES.items()}


def deparse(node: Node) -> str:
    match node:
        case Number(value):
            return number_text(float(value))
        case String(value):
            return quote(value)
        case Name(name):
            return quote_name(name)
        case Constant(name):
            return name
        case Call("(", (inner,)):
            return f"({deparse(inner)})"
        case Call(sign, (operand,)) if sign in UNARY:
            return sign + _operand(operand, UNARY[sign], last=True)
        case Call(sign, (first, *rest)) if sign in BINARY:
            rightward = sign == "^"
            parts = [_operand(first, BINARY[sign] + rightward, last=False)]
            parts += [_operand(operand, BINARY[sign] + (not rightward), last=True) for operand in rest]
            return (sign if sign in _TIGHT else f" {sign} ").join(parts)
    return _call(node)


def quote(text: str, mark: str = '"') -> str:
    def spell(character: str) -> str:
        if character in (mark, "\\", "\n", "\t", "\r"):
            return _ESCAPED[character]
        return f"\\{ord(character):03o}" if character < " " or character == "\x7f" else character

    return mark + "".join(map(spell, text)) + mark


def quote_name(name: str) -> str:
    # Python counts superscripts and fractions as word characters, and R does not.
    plain = _PLAIN_NAME.fullmatch(name) and all(c.isascii() or c.isalpha() for c in name)
    return name if plain and not _RESERVED.fullmatch(name) else quote(name, "`")


def _operand(node: Node, least: int, *, last: bool) -> str:
    """Parentheses are added only where a substitution has put a loose operator under a tight one."""
    match node:
        case Number(value) if value < 0:
            loose = not last and UNARY["-"] < least
        case Call(sign, (_,)) if sign in UNARY:
            loose = not last and UNARY[sign] < least
        case Call(sign) if sign in BINARY:
            loose = BINARY[sign] < least
        case _:
            loose = False
    return f"({deparse(node)})" if loose else deparse(node)


def _call(node: Call) -> str:
    parts = [deparse(argument) for argument in node.args]
    for index, (key, value) in enumerate(node.keywords):
        parts.insert(node.places[index] if node.places else len(parts), f"{quote_name(key)} = {deparse(value)}")
    prefix = f"{node.package}::" if node.package else ""
    return f"{prefix}{node.function}({', '.join(parts)})"
