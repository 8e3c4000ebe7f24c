"""The tree that a formula or an expression is parsed into."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class String:
    value: str


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Constant:
    """TRUE, FALSE, NA or NULL; also T, F and pi, once it is known that no column has that name."""

    name: str


@dataclass(frozen=True)
class Call:
    """A function or an operator; parentheses are the function "(".

    A run of `+`, or of `-`, is one call with all its operands, so that a long sum is not a deep tree.
    """

    function: str
    args: tuple[Node, ...] = ()
    keywords: tuple[tuple[str, Node], ...] = ()
    package: str | None = None  # as in splines::ns
    places: tuple[int, ...] = ()  # where the keywords were typed among the arguments, if not last

    @property
    def children(self) -> tuple[Node, ...]:
        return (*self.args, *(value for _, value in self.keywords))

    def map(self, change: Callable[[Node], Node]) -> Call:
        keywords = tuple((key, change(value)) for key, value in self.keywords)
        return replace(self, args=tuple(map(change, self.args)), keywords=keywords)


Node = Number | String | Name | Constant | Call

DOT = Name(".")


def walk(node: Node) -> Iterator[Node]:
    """Every node of a tree, from left to right."""
    stack = [node]
    while stack:
        yield (current := stack.pop())
        if isinstance(current, Call):
            stack.extend(reversed(current.children))


def names_in(node: Node) -> tuple[str, ...]:
    """The names that a tree reads, each once."""
    return tuple(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Name)))


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    if isinstance(node, Call):
        return node.map(lambda child: substitute(child, values))
    return values.get(node.name, node) if isinstance(node, Name) else node
