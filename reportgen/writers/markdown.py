"""GitHub-flavoured Markdown, with the figures as files beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote

from reportgen.document.blocks import (
    Block,
    Bullets,
    Callout,
    Document,
    Equation,
    Figure,
    Heading,
    Image,
    Paragraph,
    Tabular,
    Verbatim,
)
from reportgen.document.text import Inline, Link, Math, Note, Styled, Text, plain
from reportgen.document.walk import inlines
from reportgen.writers.maths.html import lines_of
from reportgen.writers.maths.mathml import parse
from reportgen.writers.outline import outline
from reportgen.writers.pictures import extension, image_of, printed_size
from reportgen.writers.verbatim import untabbed

_ALERTS = {"note": "[!NOTE]", "warning": "[!WARNING]", "failure": "[!CAUTION]", "quote": ""}
_RULES = {"left": ":--", "center": ":-:", "right": "--:", "decimal": "--:"}
_TAGS = {"strong": "strong", "emphasis": "em", "subscript": "sub", "superscript": "sup"}
_STARS = {"strong": "**", "emphasis": "*"}
# An underscore inside a word and a < before a space are already plain.
_SPECIAL = re.compile(r"[\\`*\[\]$~#]|<(?![ \u00a0])|&(?=[#\w]+;)|(?<![^\W_])_|_(?![^\W_])|!$")
# GitHub turns these into mentions, links to issues, emoji and links, even when they are escaped.
_SHORTCUT = re.compile(r"(@(?=\w)|#(?=\d)|:(?=[\w+-]+:|//)|\bwww(?=\.))")
_BLOCK_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>=|]))")
_LINE_OF_MATHS = 36.0  # em


def write(document: Document, stem: str) -> dict[str, bytes]:
    writer = _Writer(stem)
    parts = [*writer.title(document), writer.contents(document), writer.blocks(document.blocks)]
    notes = (inline for inline in inlines((*document.abstract, *document.blocks)) if isinstance(inline, Note))
    parts += (f"[^{note.number}]: {_line(note.content)}" for note in notes)
    return {f"{stem}.md": ("\n\n".join(filter(None, parts)) + "\n").encode(), **writer.files}


def fragment(blocks: Iterable[Block]) -> str:
    """Blocks without pictures, to paste into a pull request."""
    return _Writer("").blocks(blocks)


@dataclass
class _Writer:
    stem: str
    files: dict[str, bytes] = field(default_factory=dict)

    def title(self, document: Document) -> list[str]:
        return [
            self._image(document.look.logo, "logo", "Logo") if document.look.logo else "",
            f"# {_escaped(document.title)}",
            _line((Styled("strong", (document.subtitle,)),)),
            _line((" · ".join(filter(None, (", ".join(document.authors), *document.details))),)),
            _quoted("**Abstract**\n\n" + self.blocks(document.abstract)) if document.abstract else "",
        ]

    def contents(self, document: Document) -> str:
        return "\n".join(
            "  " * (entry.level - 1) + "- " + _inline(Link(f"#{entry.id}", (f"{entry.number} {entry.text}".strip(),)))
            for entry in outline(document)
        )

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(filter(None, map(self._block, blocks)))

    def _block(self, block: Block) -> str:
        match block:
            case Heading(text, level, id, number):
                return f"{'#' * min(level + 1, 6)} {_anchor(id)}{f'{number} {_text(text)}'.strip()}"
            case Paragraph(text):
                return _line(text)
            case Bullets(items, numbered, start):
                markers = [f"{n}. " if numbered else "- " for n in range(start, start + len(items))]
                return "\n".join(
                    marker + self.blocks(item).replace("\n", "\n" + " " * len(marker))
                    for marker, item in zip(markers, items, strict=True)
                )
            case Callout(tone, title, blocks):
                body = self.blocks((Paragraph((Styled("strong", title),)), *blocks))
                return _quoted(f"{_ALERTS[tone]}\n{body}".strip())
            case Tabular():
                return "\n\n".join(filter(None, (_caption("Table", block), _table(block), _line(block.note))))
            case Figure():
                picture = self._image(image_of(block), block.id or "image", block.alt)
                return f"{picture}\n\n{_caption('Figure', block)}".strip()
            case Verbatim(text, _, language):
                return _fenced(untabbed(text), language if re.fullmatch(r"[\w+-]+", language) else "text")
            case Equation(parts):
                return _fenced(_for_github(_equation(parts)), "math")

    def _image(self, image: Image, id: str, alt: str) -> str:
        printed_size(image, alt, 1, 1)  # refuses what is not a picture
        name = f"{self.stem}-{re.sub(r'[^a-z0-9]+', '-', id.lower())}"
        if f"{name}.{extension(image)}" in self.files:
            name += f"-{len(self.files) + 1}"
        name += f".{extension(image)}"
        self.files[name] = image.content
        return f"![{_SPECIAL.sub(_backslashed, ' '.join(alt.split()))}]({quote(name)})"


def _caption(kind: str, block: Tabular | Figure) -> str:
    if not block.caption:
        return ""
    label = f"**{kind} {block.number}.** " if block.number else ""
    return _anchor(block.id) + label + _line(block.caption)


def _anchor(id: str) -> str:
    return f'<a id="{quote(id)}"></a>' if id else ""


def _table(table: Tabular) -> str:
    def row(cells: Iterable[Text], strong: bool = False) -> str:
        texts = (_text((Styled("strong", cell),) if strong else cell) for cell in cells)
        return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"

    rule = "| " + " | ".join(_RULES[column.align] for column in table.columns) + " |"
    body = (row(cells, number in table.emphasized) for number, cells in enumerate(table.rows))
    return "\n".join((row(column.header for column in table.columns), rule, *body))


def _equation(parts: tuple[str, ...]) -> str:
    """GitHub does not wrap maths, so a long equation is broken between its parts."""
    lines = [" ".join(line) for line in lines_of(parts, _LINE_OF_MATHS)]
    if len(lines) == 1:
        return lines[0].strip()
    return "\\begin{aligned}\n& " + " \\\\\n& \\qquad {} ".join(lines) + "\n\\end{aligned}"


def _for_github(tex: str) -> str:
    r"""GitHub refuses \operatorname."""
    spaced = re.sub(r"\\operatorname\*?\s*(\{[^{}]*\})", r"\\mathop{\\mathrm\1}", tex)
    return re.sub(r"\\operatorname\*?", r"\\mathrm", spaced)


def _fenced(text: str, language: str) -> str:
    fence = _backticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _line(text: Text) -> str:
    """Text at the start of a line, where a few more characters have a meaning."""
    return _BLOCK_MARKER.sub(r"\1\\", _text(text).strip())


def _text(text: Text) -> str:
    # Neighbouring strings are escaped together, so that no markup forms across their seam.
    merged: list[Inline] = []
    for inline in text:
        if isinstance(inline, str) and merged and isinstance(merged[-1], str):
            merged[-1] += inline
        else:
            merged.append(inline)
    return "".join(map(_inline, merged))


def _inline(inline: Inline) -> str:
    match inline:
        case str():
            return _escaped(inline)
        case Styled(_, content) if not plain(content):
            return ""
        case Styled("code", content):
            code = plain(content).replace("\n", " ")
            fence = _backticks(code, 1)
            space = " " if "`" in code else ""
            return f"{fence}{space}{code}{space}{fence}"
        case Styled("variable", content):  # stars around every name would spoil it as plain text
            return _text(content)
        case Styled(style, content):
            inner = _text(content)
            # Stars count as emphasis only beside a letter or a digit.
            if style in _STARS and inner[0].isalnum() and inner[-1].isalnum():
                return f"{_STARS[style]}{inner}{_STARS[style]}"
            return f"<{_TAGS[style]}>{inner}</{_TAGS[style]}>"
        case Link(target, content):
            address = quote(target, safe="/:#?&=@%+,;")
            return f"[{_text(content)}]({address})" if inline.safe else _text(content)
        case Note(_, number):
            return f"[^{number}]"
        case Math(tex):
            parse(tex)
            return "$" + _inline(Styled("code", (_for_github(" ".join(tex.split())),))) + "$"
    return ""


def _escaped(text: str) -> str:
    return _SHORTCUT.sub(r"\1<!-- -->", _SPECIAL.sub(_backslashed, re.sub(r"[ \t\r\n]+", " ", text)))


def _backslashed(match: re.Match[str]) -> str:
    return "\\" + match[0]
