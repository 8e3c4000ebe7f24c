"""The Markdown dialect: CommonMark with tables, maths and `{{ ... }}`, and without HTML."""

from __future__ import annotations

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

_LIVE = re.compile(r"\{\{([^{}]*)\}\}")

_ROW = re.compile(r"^(?:[^{\n]*\|.*|.*\|[^}\n]*)$", re.MULTILINE)  # a line with a bar outside its live numbers


def parse(text: str) -> SyntaxTreeNode:
    # In a table, a filter's bar would end the cell. Escaped, it does not, and `_live` takes the escape off again.
    rows = _ROW.sub(lambda row: _LIVE.sub(lambda live: re.sub(r"(?<!\\)\|", r"\\|", live[0]), row[0]), text)
    return SyntaxTreeNode(_parser().parse(rows))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
    # These settings leave prices such as $10-$20 as text.
    dollarmath_plugin(parser, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.push("live", _live)
    return parser


def _live(state: StateInline, silent: bool) -> bool:
    match = _LIVE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("live", "", 0).content = match[1].replace("\\|", "|").strip()
    state.pos = match.end()
    return True
