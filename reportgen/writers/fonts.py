"""The shipped faces: how wide their text is, and how a page loads them."""

from __future__ import annotations

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from reportgen.document.text import Inline, Link, Math, Styled, Text
from reportgen.resources import TEMPLATES
from reportgen.writers.pictures import data_url

FOLDER = TEMPLATES / "fonts"
MONO_WIDTH = 0.6  # em
CODE_SIZE = 0.88  # of the text around it, as in base.css


@dataclass(frozen=True)
class Face:
    file: str
    family: str
    weight: int = 400
    style: str = "normal"
    used_by: str = ""  # a pattern that finds the markup which calls for it

    def rule(self, url: str) -> str:
        return (
            f'@font-face{{font-family:"{self.family}";font-weight:{self.weight};'
            f'font-style:{self.style};src:url("{url}")}}\n'
        )


FACES = (
    Face("serif-regular", "Report Serif"),
    Face("serif-italic", "Report Serif", style="italic"),
    Face("serif-bold", "Report Serif", weight=700),
    Face("serif-bold-italic", "Report Serif", 700, "italic", r"<(th|h\d|strong|tr class=.emphasized)\b[^\n]*<(i|em)>"),
    Face("mono-regular", "Report Mono", used_by="<code|<pre"),
)


def embedded(page: str, css: str) -> str:
    """CSS that holds the faces that the page uses, in their small cut if that is enough for its text."""
    metrics = _metrics()
    beyond_core = any(map(covers, set(page).difference(metrics["core"])))
    cut = "" if beyond_core else "-core"
    files = {face: FOLDER / f"{face.file}{cut}.woff2" for face in FACES if css or re.search(face.used_by, page)}
    return "".join(face.rule(data_url("font/woff2", file.read_bytes())) for face, file in files.items())


def covers(string: str) -> bool:
    return all(character in _metrics()["widths"]["serif-regular"] for character in string)


@lru_cache(maxsize=8192)
def string_width(string: str, bold: bool = False) -> float:
    """In em, without kerning."""
    widths = _metrics()["widths"]["serif-bold" if bold else "serif-regular"]
    return sum(widths.get(character) or _foreign_width(character) for character in string) / 1000


def text_width(text: Text, bold: bool = False) -> float:
    return sum(_inline_width(inline, bold) for inline in text)


def _inline_width(inline: Inline, bold: bool) -> float:
    match inline:
        case str():
            return string_width(inline, bold)
        case Styled("code", content):
            return max(text_width(content), MONO_WIDTH * CODE_SIZE * sum(len(s) for s in content if isinstance(s, str)))
        case Styled(style, content):
            return text_width(content, bold or style == "strong")
        case Link(_, content):
            return text_width(content, bold)
        case Math(tex):
            from reportgen.writers.maths.html import typeset

            return typeset(tex).width
    return 0


def _foreign_width(character: str) -> int:
    """A generous guess for what the system's fonts will draw."""
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    return 1100 if unicodedata.east_asian_width(character) in "WF" else 800


@cache
def _metrics() -> Any:
    return json.loads((FOLDER / "metrics.json").read_bytes())
