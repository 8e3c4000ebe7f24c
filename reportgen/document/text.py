"""Running text. A plain `str` is always literal: no writer reads markup in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

_DIGITS, RAISED_DIGITS = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
Style = Literal["strong", "emphasis", "variable", "code", "subscript", "superscript"]


@dataclass(frozen=True)
class Styled:
    style: Style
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


@dataclass(frozen=True)
class Note:
    """A footnote, at the place of its mark."""

    content: Text
    number: int = 0

    @property
    def mark(self) -> Styled:
        return Styled("superscript", (str(self.number),))


@dataclass(frozen=True)
class Cited:
    key: str
    prefix: str = ""  # such as "see"
    suffix: str = ""  # such as "p. 4"
    named: bool = True  # whether the authors are named beside the year


@dataclass(frozen=True)
class Citation:
    """Replaced by words once the order of the whole report is known, so writers never meet one."""

    works: tuple[Cited, ...]
    narrative: bool = False  # the authors are part of the sentence


Inline = str | Styled | Math | Link | Reference | Note | Citation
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
    return str(power).translate(str.maketrans(_DIGITS, RAISED_DIGITS))


def lowered(power: str) -> int:
    return int(power.translate(str.maketrans(RAISED_DIGITS, _DIGITS)))


def capitalized(words: str) -> str:
    return words[:1].upper() + words[1:]
