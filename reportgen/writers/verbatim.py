"""Fixed-width text fitted to the page."""

import math
import unicodedata

from reportgen.writers.fonts import MONO_WIDTH
from reportgen.writers.xml import printable

PADDING = 12.0  # points, both sides together
_SHORT = 10  # lines
_SIZE = 0.76  # of the body text
_SMALLEST = 5.6  # points; about 135 columns


def untabbed(text: str) -> str:
    return printable("\n".join(text.splitlines()).expandtabs(8)).strip("\n").rstrip()


def fitted_size(text: str, font_size: float, room: float) -> float:
    """The size in points that fits the longest line. Lines too long even for the smallest size must be wrapped."""
    usual = font_size * _SIZE
    needs = [(room - PADDING) / (MONO_WIDTH * (_columns(line) + 0.5)) for line in text.splitlines()]
    # A line that has to wrap anyway is no reason to shrink the others.
    return min([usual, *(size for size in needs if size >= _SMALLEST)])


def printed_lines(text: str, size: float, room: float) -> int:
    return sum(math.ceil(_columns(line) * MONO_WIDTH * size / (room - PADDING)) or 1 for line in text.split("\n"))


def is_short(text: str) -> bool:
    """Whether it is kept on one page."""
    return text.count("\n") < _SHORT


def _columns(line: str) -> int:
    return len(line) if line.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)
