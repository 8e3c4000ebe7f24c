"""The Markdown dialect: CommonMark with tables, captions, notes, citations, maths and `{{ ... }}`, and without HTML."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from reportgen.document.text import Citation, Cited

_LIVE = re.compile(r"\{\{([^{}]*)\}\}")

_ROW = re.compile(r"^(?:[^{\n]*\|.*|.*\|[^}\n]*)$", re.MULTILINE)  # a line with a bar outside its live numbers
_NAME = re.compile(r"\s*\{#([\w-]+)\}")
_CAPTION = "Table: "
_KEY = r"@(\w+(?:[-:.+/]\w+)*)"
_NARRATIVE = re.compile(rf"(?<![\w/]){_KEY}(?: \[([^\[\]@^]+)\](?![(\[]))?")
_BRACKETS = re.compile(r"\[([^\[\]]+)\]")
_CITED = re.compile(rf"([^@]*\s|)(-?){_KEY},?([^@]*)")


def parse(text: str, citations: bool = False) -> SyntaxTreeNode:
    # In a table, a filter's bar would end the cell. Escaped, it does not, and `_live` takes the escape off again.
    rows = _ROW.sub(lambda row: _LIVE.sub(lambda live: re.sub(r"(?<!\\)\|", r"\\|", live[0]), row[0]), text)
    tree = SyntaxTreeNode(_parser().parse(rows, {"citations": citations}))
    for node in list(tree.walk(include_self=False)):
        if node.type == "table":
            _take_caption(node)
        elif node.type == "image" and node.children:
            _take_name(node, node.next_sibling, _NAME.match)
    return tree


def _take_caption(table: SyntaxTreeNode) -> None:
    """From a paragraph "Table: Words {#name}" just before or after it."""
    for paragraph in (table.previous_sibling, table.next_sibling):
        if paragraph and paragraph.type == "paragraph" and "is_caption" not in paragraph.meta:
            inline = paragraph.children[0]
            if inline.content.startswith(_CAPTION) and (first := inline.children[0].token):
                first.content = first.content.removeprefix(_CAPTION)
                _take_name(table, inline.children[-1], _NAME.search)
                table.meta["caption"], paragraph.meta["is_caption"] = inline, True
                return


def _take_name(
    owner: SyntaxTreeNode, words: SyntaxTreeNode | None, find: Callable[[str], re.Match[str] | None]
) -> None:
    if words and words.token and words.type == "text" and (match := find(words.content)):
        owner.meta["name"] = match[1]
        words.token.content = words.content.replace(match[0], "", 1)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
    # These settings leave prices such as $10-$20 as text.
    dollarmath_plugin(parser, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    footnote_plugin(parser, inline=False, move_to_end=False)
    parser.inline.ruler.push("live", _live)
    parser.inline.ruler.push("citation", _citation)
    return parser


def _live(state: StateInline, silent: bool) -> bool:
    match = _LIVE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("live", "", 0).content = match[1].replace("\\|", "|").strip()
    state.pos = match.end()
    return True


def _citation(state: StateInline, silent: bool) -> bool:
    # A silent call looks for the end of a link's words, which holds no citation.
    if silent or state.linkLevel or not state.env["citations"]:
        return False
    if match := _NARRATIVE.match(state.src, state.pos, state.posMax):
        citation = Citation((Cited(match[1], suffix=match[2] or ""),), narrative=True)
    elif match := _BRACKETS.match(state.src, state.pos, state.posMax):
        parts = [_CITED.fullmatch(part.strip()) for part in re.split(r";|,(?=\s*@)", match[1])]
        if not all(parts):
            return False
        citation = Citation(tuple(Cited(p[3], p[1].strip(), p[4].strip(), named=not p[2]) for p in parts if p))
    else:
        return False
    token = state.push("citation", "", 0)
    token.content, token.meta = match[0], {"citation": citation, "line": state.src.count("\n", 0, state.pos)}
    state.pos = match.end()
    return True
