"""Fixed-width text fitted to the page."""

import math
import unicodedata
from dataclasses import dataclass

from reportgen.writers.fonts import MONO_WIDTH
from reportgen.writers.xml import printable

SIZE = 0.76  # of the body text
_PADDING = 12.0  # points, both sides together
_SMALLEST = 5.6  # points; about 135 columns
_SHORT = 10  # lines


@dataclass(frozen=True)
class Listing:
    text: str
    size: float  # points
    lines: int  # as printed

    @property
    def short(self) -> bool:
        """Whether it is kept on one page."""
        return self.lines <= _SHORT


def untabbed(text: str) -> str:
    return printable("\n".join(text.splitlines()).expandtabs(8)).strip("\n").rstrip()


def fit(text: str, font_size: float, room: float) -> Listing:
    """Shrink until the longest line fits. A line too long even for the smallest size is left to wrap."""
    text, room = untabbed(text), room - _PADDING
    widths = [MONO_WIDTH * (_columns(line) + 0.5) for line in text.split("\n")]
    size = min([font_size * SIZE, *(room / width for width in widths if room / width >= _SMALLEST)])
    return Listing(text, size, sum(math.ceil(round(width * size / room, 3)) for width in widths))


def _columns(line: str) -> int:
    return len(line) if line.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)
