"""A tree as compact YAML, which the reader turns back into the same tree."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping

from reportgen.spec.reader import Tree

_BARE_IN_BRACKETS = re.compile(r"(?!null$)-?[\w.][\w.+-]*+(?: [\w.+~*/^=<>-]++)*+")
_BARE_ON_A_LINE = re.compile(r"(?!null$)-?[\w.](?:[^\s#:]|:(?=\S)| (?=[^ ]))*+")
_WIDTH = 70


def to_yaml(tree: Mapping[str, Tree]) -> str:
    return "".join(f"{line}\n" for line in _block(tree, top=True))


def _block(tree: Mapping[str, Tree], top: bool = False) -> Iterator[str]:
    for name, value in tree.items():
        inline = _inline(value)
        if isinstance(value, dict) and value and (top or len(inline) > _WIDTH or "'" in inline):
            yield f"{_inline(name)}:"
            yield from (f"  {line}" for line in _block(value))
        elif isinstance(value, list) and len(value) > 1 and len(inline) > _WIDTH and "~" in inline:
            yield from (f"{_inline(name)}:", *(f"  - {_inline(item)}" for item in value))  # a line for each model
        else:
            bare = isinstance(value, str) and value.isprintable() and _BARE_ON_A_LINE.fullmatch(value)
            yield f"{_inline(name)}: {value if bare else inline}"


def _inline(tree: Tree) -> str:
    if tree is None:
        return "null"
    if isinstance(tree, list):
        return f"[{', '.join(map(_inline, tree))}]"
    if isinstance(tree, dict):
        return "{" + ", ".join(f"{_inline(name)}: {_inline(value)}" for name, value in tree.items()) + "}"
    if _BARE_IN_BRACKETS.fullmatch(tree):
        return tree
    return "'" + tree.replace("'", "''") + "'" if tree.isprintable() else json.dumps(tree)
