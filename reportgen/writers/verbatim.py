"""Fixed-width text fitted to the page."""

import math
import re
import unicodedata
from dataclasses import dataclass

from reportgen.document.blocks import Verbatim
from reportgen.writers.fonts import MONO_WIDTH
from reportgen.writers.xml import printable

SIZE = 0.76  # of the body text
_PADDING = 12.0  # points, both sides together
_SMALLEST = 5.6  # points; about 135 columns
# The most lines that are kept on one page. Output such as R's summary is read as a whole; a script is not.
_SHORT_OUTPUT, _SHORT_CODE = 34, 10
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Hebrew, Arabic and their neighbours
_RIGHT_TO_LEFT_TERM = re.compile(rf"{_RIGHT_TO_LEFT}\S*(?: {_RIGHT_TO_LEFT}\S*)*")
_MARK = "\N{LEFT-TO-RIGHT MARK}"


@dataclass(frozen=True)
class Listing:
    text: str
    size: float  # points
    short: bool  # whether it is kept on one page


def untabbed(text: str) -> str:
    return printable("\n".join(text.splitlines()).expandtabs(8)).strip("\n").rstrip()


def fit(block: Verbatim, font_size: float, room: float) -> Listing:
    """Shrink until the longest line fits. A line too long even for the smallest size is left to wrap."""
    text, room = untabbed(block.text), room - _PADDING
    widths = [MONO_WIDTH * (_columns(line) + 0.5) for line in text.split("\n")]
    size = min([font_size * SIZE, *(room / width for width in widths if room / width >= _SMALLEST)])
    lines = sum(math.ceil(round(width * size / room, 3)) for width in widths)
    if not block.language:  # code is copied and run, so it gets no invisible marks
        text = _left_to_right(text)
    return Listing(text, size, short=lines <= (_SHORT_CODE if block.language else _SHORT_OUTPUT))


def _left_to_right(text: str) -> str:
    """Marks around an Arabic or Hebrew term keep it from turning its whole row of numbers round."""
    return _RIGHT_TO_LEFT_TERM.sub(rf"{_MARK}\g<0>{_MARK}", text)


def _columns(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)
