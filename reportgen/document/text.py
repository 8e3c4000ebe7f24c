"""Running text. A plain `str` is always literal: no writer reads markup in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

DIGITS, RAISED_DIGITS = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"


@dataclass(frozen=True)
class Styled:
    style: Literal["strong", "emphasis", "code", "subscript", "superscript"]
    content: Text


@dataclass(frozen=True)
class Math:
    tex: str


@dataclass(frozen=True)
class Link:
    target: str  # an http, https or mailto address, "./" and a file's name, or "#" and a block's id
    content: Text

    @property
    def safe(self) -> bool:
        """Writers print the words of any other link without linking them."""
        return self.target.lower().startswith(("http://", "https://", "mailto:", "#", "./"))


@dataclass(frozen=True)
class Reference:
    """Points at a table or figure. Numbering replaces it with a link, so writers never meet one.

    An aside reads " (Figure 3)" and vanishes where its target is not in the report.
    """

    target: str
    aside: bool = True


Inline = str | Styled | Math | Link | Reference
Text = tuple[Inline, ...]


def plain(text: Text) -> str:
    """The words alone, for alt text, bookmarks and terminals."""
    return "".join(_plain(inline) for inline in text)


def _plain(inline: Inline) -> str:
    if isinstance(inline, Styled | Link):
        return plain(inline.content)
    if isinstance(inline, Math):
        return inline.tex
    return inline if isinstance(inline, str) else ""


def superscript(power: int) -> str:
    return str(power).translate(str.maketrans(DIGITS, RAISED_DIGITS))


def capitalized(words: str) -> str:
    return words[:1].upper() + words[1:]
