"""Small pieces of R code. A user's text enters a script only through `quote` and `deparse`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from reportgen.formula import Constant, Name, Node, deparse, quote, quote_name
from reportgen.table import number_text

WIDTH = 94

_COSTS = {"<-": 4, "*": 1, "~": 1}  # of a break after these, counted in brackets
_PIECE = re.compile(r""""(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|#.*|(?:,|[-+*~&|]|<-|%in%|function\(\w+\)) |.""")


def raw(code: str) -> Node:
    """Our own R code as a leaf of a tree."""
    return Constant(code)


def vector(items: Iterable[str]) -> str:
    items = list(items)
    return items[0] if len(items) == 1 else f"c({', '.join(items)})"


def strings(texts: Iterable[str]) -> str:
    return vector(map(quote, texts))


def column(frame: str, name: str) -> str:
    return f"{frame}${quote_name(name)}"


def within(frame: str, node: Node) -> str:
    return column(frame, node.name) if isinstance(node, Name) else f"with({frame}, {deparse(node)})"


def call(function: str, *arguments: str, **options: str | None) -> str:
    """Options that are None are left out, and `na_strings` is R's `na.strings`."""
    named = (f"{name.replace('_', '.')} = {value}" for name, value in options.items() if value is not None)
    return f"{function}({', '.join((*arguments, *named))})"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def function(name: str, parameters: str, body: list[str]) -> list[str]:
    head = f"{name} <- function({parameters})"
    return [f"{head} {body[0]}"] if len(body) == 1 else [f"{head} {{", *indented(body), "}"]


def wrap(line: str) -> Iterator[str]:
    """Break only after a comma or an operator, where R reads on, and outside as many brackets as possible."""
    margin = " " * (len(line) - len(line.lstrip()) + 4)
    breaks, depth = [], 0
    for piece in _PIECE.finditer(line) if len(line) > WIDTH else ():
        depth += (piece[0] == "(") - (piece[0] == ")")
        if len(piece[0]) > 1 and piece[0].endswith(" "):
            breaks.append((piece.end(), depth + _COSTS.get(piece[0].strip(), 0)))
    start, lead, first = 0, "", 0
    while len(lead) + len(line) - start > WIDTH and first < len(breaks):
        limit, last = start + WIDTH - len(lead) + 1, first
        while last + 1 < len(breaks) and breaks[last + 1][0] <= limit:
            last += 1
        late = [index for index in range(first, last + 1) if breaks[index][0] > limit - WIDTH // 2] or [last]
        chosen = min(late, key=lambda index: (breaks[index][1], -index))
        yield lead + line[start : breaks[chosen][0] - 1]
        start, lead, first = breaks[chosen][0], margin, chosen + 1
    yield lead + line[start:]


def confidence_level(confidence: float) -> str | None:
    """As an option, which is left out at R's default."""
    return None if confidence == 0.95 else number_text(confidence)
