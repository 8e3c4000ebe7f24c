"""The handful of blocks that every writer lays out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from reportgen.document.plots import Plot
from reportgen.document.text import Text, plain


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int = 1  # 1 is a section
    id: str = ""
    number: str = ""  # such as "2.1"; empty for an unnumbered heading


@dataclass(frozen=True)
class Paragraph:
    text: Text
    see: Text = ()  # links to the evidence, which only a screen shows

    @property
    def leads_in(self) -> bool:
        """Whether it introduces the next block, and so stays on the same page."""
        return plain(self.text).endswith(":")


@dataclass(frozen=True)
class Bullets:
    items: tuple[tuple[Block, ...], ...]
    numbered: bool = False
    start: int = 1

    @classmethod
    def of(cls, lines: Iterable[Text], numbered: bool = False) -> Bullets:
        return cls(tuple((Paragraph(line),) for line in lines), numbered)


@dataclass(frozen=True)
class TableColumn:
    header: Text
    align: Literal["left", "right", "center", "decimal"] = "decimal"


@dataclass(frozen=True)
class Tabular:
    """Writers fit any table to the page; where they split one by columns, they repeat the first."""

    id: str
    caption: Text  # a table without a caption gets no number
    columns: tuple[TableColumn, ...]
    rows: tuple[tuple[Text, ...], ...]
    note: Text = ()
    emphasized: frozenset[int] = frozenset()  # rows, such as the winner's
    number: int | None = None
    foot: int = 0  # how many of the last rows stay on one page, with the row above them


@dataclass(frozen=True)
class Image:
    media_type: str
    content: bytes
    drawn: bool = False  # by us from a plot; only then may an SVG become part of the page's markup
    narrow: bytes = b""  # the same plot, drawn for a phone


@dataclass(frozen=True)
class Figure:
    id: str
    caption: Text
    alt: str
    picture: Plot | Image  # drawing turns each plot into an image before a writer sees it
    number: int | None = None


@dataclass(frozen=True)
class Verbatim:
    text: str
    id: str = ""
    language: str = ""


@dataclass(frozen=True)
class Equation:
    """Displayed maths in TeX. Writers may break the line between parts, and only there."""

    parts: tuple[str, ...]
    id: str = ""


@dataclass(frozen=True)
class Callout:
    tone: Literal["note", "warning", "failure", "quote"]
    title: Text
    blocks: tuple[Block, ...]


Block = Heading | Paragraph | Bullets | Tabular | Figure | Verbatim | Equation | Callout


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    description: str


@dataclass(frozen=True)
class Look:
    paper: Literal["a4", "letter"] = "a4"
    font_size: float = 10.5  # points
    line_spacing: float = 1.0  # 1 is single spacing
    logo: Image | None = None
    css: str = ""
    wide: bool = False  # on a screen, for a page that is mostly one table
    templates: Path | None = None  # a folder whose files override the shipped templates


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]
    created: datetime  # the only clock that a writer may use
    subtitle: str = ""
    authors: tuple[str, ...] = ()
    details: tuple[str, ...] = ()  # further lines of the title block: course, affiliation, date
    abstract: tuple[Block, ...] = ()
    contents: bool = False  # whether to list the sections
    home: Text = ()  # the words of a link to the index beside it, which only a screen shows
    screen_contents: bool = False  # whether a screen, which has no bookmarks, lists them even so
    look: Look = Look()
    attachments: tuple[Attachment, ...] = ()
