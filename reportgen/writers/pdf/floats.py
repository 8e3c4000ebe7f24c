"""A figure that does not fit on its page waits for the next one, while the text after it fills the gap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Block, Equation, Figure, Heading, Paragraph
from reportgen.writers.pdf.extents import Extent

WIDEST_GAP = 0.3  # of a page; a wider one is worth another layout
_SECTION_GAP = 0.4  # a figure keeps to its own section if that leaves no more
_HARMLESS_GAP = 0.14  # of a page; a figure keeps its place rather than fill so little
_SAFETY = 4.0  # points by which an estimate may be short
_UNDER_TITLE = 11.0


@dataclass(frozen=True)
class Seen:
    """Where a block was laid out."""

    index: int
    page: int  # that it ends on
    bottom: float
    height: float | None  # None if it is on more than one page


@dataclass(frozen=True)
class _Position:
    page: int
    used: float
    margin: float  # still to come under the last block


def reading_order(
    blocks: Sequence[Block], extents: Sequence[Extent], front: float, page_height: float, trial: Sequence[Seen] = ()
) -> list[int]:
    """The blocks' indices as they should be printed. Figures stay in order, and never come before their place.

    `trial` is an earlier layout, which is trusted over the estimates for as long as the order is the same.
    """
    flow = _Flow(extents, page_height, _Position(0, front % page_height, _UNDER_TITLE), trial)
    waiting: list[list[int]] = []
    for run in _runs(blocks):
        if _floats(blocks, run):
            waiting.append(run)
        else:
            while waiting and flow.left < _SECTION_GAP and _starts_section(blocks[run[0]]):
                flow.place(waiting.pop(0))
                flow.release(waiting)
            # If the page has to turn here anyway, the figures that wait go to the top of the next.
            if waiting and not flow.fits(run) and (flow.left < _HARMLESS_GAP or not flow.starts(run)):
                flow.place(waiting.pop(0))
                flow.release(waiting)
            flow.place(run)
        flow.release(waiting)
    for run in waiting:
        flow.place(run)
    return flow.order


def _floats(blocks: Sequence[Block], run: list[int]) -> bool:
    first = blocks[run[0]]
    return isinstance(first, Figure) and first.number is not None


def _starts_section(block: Block) -> bool:
    return isinstance(block, Heading) and block.level == 1


def _runs(blocks: Sequence[Block]) -> list[list[int]]:
    """Blocks that no figure may come between: a heading or a lead-in, and what follows it."""
    runs: list[list[int]] = []
    for index, block in enumerate(blocks):
        if index and _leads_into(blocks[index - 1], block):
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _leads_into(block: Block, following: Block) -> bool:
    if isinstance(block, Paragraph):
        return isinstance(following, Equation) or block.leads_in
    return isinstance(block, Heading)


class _Flow:
    def __init__(self, extents: Sequence[Extent], page_height: float, start: _Position, trial: Sequence[Seen]) -> None:
        self._extents = list(extents)
        self._trial = list(trial)
        for seen in trial:
            if seen.height is not None:
                self._extents[seen.index] = extents[seen.index].scaled_to(seen.height)
        self._height = page_height
        self._at = start
        self.order: list[int] = []

    @property
    def left(self) -> float:
        """The share of the page that is still empty."""
        return 1 - self._at.used / self._height

    def fits(self, run: list[int]) -> bool:
        end = self._after(run)[-1]
        return end.page == self._at.page and end.used <= self._height - _SAFETY

    def starts(self, run: list[int]) -> bool:
        return self._after(run)[0].page == self._at.page

    def place(self, run: list[int]) -> None:
        self._at = self._after(run)[-1]
        self.order += run
        same = self._trial[len(self.order) - len(run) : len(self.order)]
        if [seen.index for seen in same] == run:
            self._at = _Position(same[-1].page, same[-1].bottom, self._at.margin)
        else:
            self._trial.clear()

    def release(self, waiting: list[list[int]]) -> None:
        while waiting and self.fits(waiting[0]):
            self.place(waiting.pop(0))

    def _after(self, run: list[int]) -> list[_Position]:
        """Where each unbreakable piece of the run ends. A block's last piece stays with the next block's first."""
        at, positions = self._at, []
        gap, held = max(at.margin, self._extents[run[0]].above), 0.0
        for index, following in zip(run, [*run[1:], None], strict=True):
            extent = self._extents[index]
            for number, piece in enumerate(extent.pieces, start=1):
                held += piece
                if following is not None and number == len(extent.pieces):
                    held += max(extent.below, self._extents[following].above)
                    continue
                turns = at.used + gap + held > self._height
                top = extent.repeated * (number > 1) if turns else at.used + gap
                at = _Position(at.page + turns, top + held, extent.below)
                positions.append(at)
                gap = held = 0
        return positions or [at]
