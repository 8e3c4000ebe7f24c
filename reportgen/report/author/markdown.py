"""From the author's Markdown to document blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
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
from reportgen.document.text import (
    RAISED_DIGITS,
    Citation,
    Inline,
    Link,
    Math,
    Note,
    Reference,
    Styled,
    Text,
    lowered,
    plain,
)
from reportgen.errors import Fault, InputError, did_you_mean
from reportgen.report.author.assets import OWN_ID, AuthorText, read_image
from reportgen.report.author.syntax import parse
from reportgen.report.author.values import Values
from reportgen.report.tex import text_tex
from reportgen.spec.job import Job

_ALIGNMENTS: dict[str, Literal["left", "center", "right"]] = {
    "text-align:center": "center",
    "text-align:right": "right",
}
# Doubled braces are common in TeX, so there a live number needs its spaces.
_LIVE_IN_MATHS = re.compile(r"\{\{ +([a-z(-][^{}]*?) +\}\}")
_SCIENTIFIC = re.compile(f"\u00a0×\u00a010([{RAISED_DIGITS}]+)")


class MarkdownReader:
    """Gathers a text's faults, so that all are told at once. `place` and `refer` take an exhibit's name.

    `citable` has the bibliography's keys. Without a bibliography, an @ is only text.
    """

    def __init__(
        self,
        job: Job,
        values: Values,
        place: Callable[[str], Sequence[Block]],
        refer: Callable[[str], str],
        citable: Collection[str] | None,
    ) -> None:
        self._job, self._values, self._place, self._refer = job, values, place, refer
        self._citable = citable
        self._notes: dict[str, Note] = {}
        self._location = Fault("")
        self._first_line = 0
        self._faults: list[Fault] = []

    def read(self, text: AuthorText) -> list[Block]:
        self._location = Fault("", () if text.file else text.key, text.file or self._job.file)
        # In the spec, a text of several lines starts on the line after its key.
        self._first_line = 1 if text.file else self._job.lines.get(text.key, 0) + ("\n" in text.markdown)
        tree = parse(text.markdown, citations=self._citable is not None)
        self._read_notes(tree)
        blocks = list(self._blocks(tree))
        if self._faults:
            raise InputError(self._faults)
        top = min((block.level for block in blocks if isinstance(block, Heading)), default=2)
        return [replace(b, level=min(b.level - top + 2, 4)) if isinstance(b, Heading) else b for b in blocks]

    def _read_notes(self, tree: SyntaxTreeNode) -> None:
        """A note takes its paragraphs out of the text. What it cannot hold, or nothing marks, stays where it is."""
        definitions = [node for node in tree.walk() if node.type == "footnote_reference"]
        inside = {inner for node in definitions for inner in node.walk()}
        marked = {node.meta["label"] for node in tree.walk() if node.type == "footnote_ref" and node not in inside}
        notes = {}
        for node in definitions:
            if node.meta["label"] in marked:
                paragraphs = [child for child in node.children if child.type == "paragraph"]
                node.children = [child for child in node.children if child not in paragraphs]
                notes[node.meta["label"]] = Note(tuple(i for one in paragraphs for i in (" ", *self._text(one)))[1:])
        self._notes = notes  # only now, so that no note holds another

    def _locate(self, node: SyntaxTreeNode) -> None:
        known = node.map and (self._job.lines or not self._location.key)
        self._location = replace(self._location, line=self._first_line + node.map[0] if node.map and known else None)

    def _blocks(self, parent: SyntaxTreeNode) -> Iterator[Block]:
        for node in parent.children:
            self._locate(node)
            match node.type:
                case "heading":
                    yield Heading(self._text(node), int(node.tag[1]))
                case "paragraph" if "is_caption" not in node.meta:
                    yield from self._paragraph(node.children[0])
                case "bullet_list" | "ordered_list":
                    items = tuple(tuple(self._blocks(item)) for item in node.children)
                    yield Bullets(items, node.type == "ordered_list", int(node.attrs.get("start", 1)))
                case "blockquote":
                    yield Callout("quote", (), tuple(self._blocks(node)))
                case "fence" | "code_block":
                    yield Verbatim(node.content.rstrip("\n"))
                case "math_block":
                    yield Equation((self._tex(node.content),))
                case "table":
                    yield self._table(node)
                case "footnote_reference":
                    yield from self._blocks(node)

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
            image = read_image(self._job, name, self._location.key)
            return [Figure(_own_id(node), caption, plain(caption) or name, image)]
        if node.type == "math_inline_double":
            return [Equation((self._tex(node.content),))]
        return self._place(node.content.removeprefix("show").removeprefix("."))

    def _table(self, node: SyntaxTreeNode) -> Tabular:
        caption = self._inline(node.meta["caption"]) if "caption" in node.meta else ()
        header, *body = (row.children for part in node.children for row in part.children)
        columns = tuple(TableColumn(self._text(c), _ALIGNMENTS.get(str(c.attrs.get("style")), "left")) for c in header)
        return Tabular(_own_id(node), caption, columns, tuple(tuple(map(self._text, row)) for row in body))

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
            case "inline":
                self._locate(node)
                return self._text(node)
            case "link" | "image":
                return self._text(node)
            case "live":
                return (self._live(node),)
            case "footnote_ref":
                return (self._notes.get(node.meta["label"], f"[^{node.meta['label']}]"),)
            case "citation":
                return (self._citation(node),)
        return (node.content,)

    def _citation(self, node: SyntaxTreeNode) -> Inline:
        citation: Citation = node.meta["citation"]
        citable = self._citable or ()
        for key in (work.key for work in citation.works if work.key not in citable):
            hint = did_you_mean(key, citable)
            if citation.narrative and not hint:
                return node.content  # such as someone's handle
            message = f'the bibliography has no "{key}".{hint} For a plain @, write \\@.'
            line = self._location.line and self._location.line + node.meta["line"]
            self._faults.append(replace(self._location, message=message, line=line))
        return citation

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
        self._faults += (replace(self._location, message=fault.message) for fault in error.faults)


def _own_id(node: SyntaxTreeNode) -> str:
    return f"{OWN_ID}{node.meta['name']}" if "name" in node.meta else ""


def _is(node: SyntaxTreeNode, word: str) -> bool:
    return node.type == "live" and node.content.startswith((f"{word}.", f"{word}["))


def _as_tex(value: str) -> str:
    number = _SCIENTIFIC.sub(lambda match: rf" \times 10^{{{lowered(match[1])}}}", value)
    if re.fullmatch(r"−?[\d,.]+", _SCIENTIFIC.sub("", value)):
        return number.replace("−", "-").replace(",", "{,}")
    return text_tex(value)
