"""From the author's Markdown to document blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from reportgen.document.blocks import (
    Block,
    Bullets,
    Callout,
    Equation,
    Figure,
    Heading,
    Paragraph,
    TableColumn,
    Tabular,
    Verbatim,
)
from reportgen.document.text import DIGITS, RAISED_DIGITS, Inline, Link, Math, Reference, Styled, Text, plain
from reportgen.errors import Fault, InputError
from reportgen.report.author.assets import AuthorText, read_image
from reportgen.report.author.syntax import parse
from reportgen.report.author.values import Values
from reportgen.report.tex import escape_tex
from reportgen.spec.job import Job

_ALIGNMENTS: dict[str, Literal["left", "center", "right"]] = {
    "text-align:center": "center",
    "text-align:right": "right",
}
# Doubled braces are common in TeX, so there a live number needs its spaces.
_LIVE_IN_MATHS = re.compile(r"\{\{ +([a-z(-][^{}]*?) +\}\}")
_SCIENTIFIC = re.compile(f"\u00a0×\u00a010([{RAISED_DIGITS}]+)")
_FROM_SUPERSCRIPT = str.maketrans(RAISED_DIGITS, DIGITS)


class MarkdownReader:
    """Gathers a text's faults, so that all are told at once. `place` and `refer` take an exhibit's name."""

    def __init__(
        self, job: Job, values: Values, place: Callable[[str], Sequence[Block]], refer: Callable[[str], str]
    ) -> None:
        self._job, self._values, self._show, self._refer = job, values, place, refer
        self._place = Fault("")
        self._first_line = 0
        self._faults: list[Fault] = []

    def read(self, text: AuthorText) -> list[Block]:
        self._place = Fault("", () if text.file else text.key, text.file or self._job.file)
        # In the spec, a text of several lines starts on the line after its key.
        self._first_line = 1 if text.file else self._job.lines.get(text.key, 0) + ("\n" in text.markdown)
        blocks = list(self._blocks(parse(text.markdown)))
        if self._faults:
            raise InputError(self._faults)
        top = min((block.level for block in blocks if isinstance(block, Heading)), default=2)
        return [replace(b, level=min(b.level - top + 2, 4)) if isinstance(b, Heading) else b for b in blocks]

    def _blocks(self, parent: SyntaxTreeNode) -> Iterator[Block]:
        for node in parent.children:
            known = node.map and (self._job.lines or not self._place.key)
            self._place = replace(self._place, line=self._first_line + node.map[0] if node.map and known else None)
            match node.type:
                case "heading":
                    yield Heading(self._text(node), int(node.tag[1]))
                case "paragraph":
                    yield from self._paragraph(node.children[0])
                case "bullet_list" | "ordered_list":
                    items = tuple(tuple(self._blocks(item)) for item in node.children)
                    yield Bullets(items, numbered=node.type == "ordered_list")
                case "blockquote":
                    yield Callout("quote", (), tuple(self._blocks(node)))
                case "fence" | "code_block":
                    yield Verbatim(node.content.rstrip("\n"))
                case "math_block":
                    yield Equation((self._tex(node.content),))
                case "table":
                    yield self._table(node)

    def _paragraph(self, inline: SyntaxTreeNode) -> Iterator[Block]:
        """An image, an exhibit or displayed maths ends the paragraph and stands alone."""
        run: list[Inline] = []
        for node in (*inline.children, None):
            displayed = node is None or node.type in ("image", "math_inline_double") or _is(node, "show")
            if node is not None and not displayed:
                run += self._inline(node)
                continue
            if any(not isinstance(part, str) or part.strip() for part in run):
                yield Paragraph(tuple(run))
            run = []
            if node is not None:
                try:
                    yield from self._displayed(node)
                except InputError as error:
                    self._record(error)

    def _displayed(self, node: SyntaxTreeNode) -> Sequence[Block]:
        if node.type == "image":
            name, caption = unquote(str(node.attrs["src"])), self._text(node)
            return [Figure("", caption, plain(caption) or name, read_image(self._job, name, self._place.key))]
        if node.type == "math_inline_double":
            return [Equation((self._tex(node.content),))]
        return self._show(node.content.removeprefix("show").removeprefix("."))

    def _table(self, node: SyntaxTreeNode) -> Tabular:
        header, *body = (row.children for part in node.children for row in part.children)
        columns = tuple(TableColumn(self._text(c), _ALIGNMENTS.get(str(c.attrs.get("style")), "left")) for c in header)
        return Tabular("", (), columns, tuple(tuple(map(self._text, row)) for row in body))

    def _text(self, parent: SyntaxTreeNode) -> Text:
        return tuple(inline for node in parent.children for inline in self._inline(node))

    def _inline(self, node: SyntaxTreeNode) -> Text:
        match node.type:
            case "softbreak" | "hardbreak":
                return (" ",)
            case "strong" | "em":
                return (Styled("strong" if node.type == "strong" else "emphasis", self._text(node)),)
            case "code_inline":
                return (Styled("code", (node.content,)),)
            case "math_inline" | "math_inline_double":
                return (Math(self._tex(node.content)),)
            case "link" if str(node.attrs["href"]).startswith(("http://", "https://", "mailto:")):
                return (Link(str(node.attrs["href"]), self._text(node)),)
            case "inline" | "link" | "image":
                return self._text(node)
            case "live":
                return (self._live(node),)
        return (node.content,)

    def _live(self, node: SyntaxTreeNode) -> Inline:
        if not _is(node, "ref"):
            return self._value(node.content)
        try:
            return Reference(self._refer(node.content.removeprefix("ref").removeprefix(".")), aside=False)
        except InputError as error:
            self._record(error)
            return ""

    def _value(self, expression: str) -> str:
        try:
            return self._values.text(expression)
        except InputError as error:
            self._record(error)
            return ""

    def _tex(self, tex: str) -> str:
        return _LIVE_IN_MATHS.sub(lambda match: _as_tex(self._value(match[1])), tex.strip())

    def _record(self, error: InputError) -> None:
        self._faults += (replace(self._place, message=fault.message) for fault in error.faults)


def _is(node: SyntaxTreeNode, word: str) -> bool:
    return node.type == "live" and node.content.startswith((f"{word}.", f"{word}["))


def _as_tex(value: str) -> str:
    number = _SCIENTIFIC.sub(lambda match: rf" \times 10^{{{match[1].translate(_FROM_SUPERSCRIPT)}}}", value)
    if re.fullmatch(r"−?[\d,.]+", _SCIENTIFIC.sub("", value)):
        return number.replace("−", "-").replace(",", "{,}")
    return rf"\text{{{escape_tex(value)}}}"
