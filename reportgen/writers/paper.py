"""The printed page's measures, in points, shared by the PDF and Word."""

from __future__ import annotations

from dataclasses import dataclass

from reportgen.document.blocks import Look

_SIZES = {"a4": (595.276, 841.89), "letter": (612.0, 792.0)}
TEXT_WIDTH = 468.0  # 6.5 inches, which is how wide figures are drawn
TOP, BOTTOM = 62.0, 58.0
LOGO = (170.0, 42.0)  # the most that it may take, across and down
CAPTION_SIZE, NOTE_SIZE = 0.9, 0.82  # of the body text, as in base.css
LEADING = 1.27  # single spacing


@dataclass(frozen=True)
class Paper:
    width: float
    height: float

    @classmethod
    def of(cls, look: Look) -> Paper:
        return cls(*_SIZES[look.paper])

    @property
    def side(self) -> float:
        return (self.width - TEXT_WIDTH) / 2

    @property
    def text_height(self) -> float:
        return self.height - TOP - BOTTOM
