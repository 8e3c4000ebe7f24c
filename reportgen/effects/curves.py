"""Where a fitted curve rises, turns and flattens. A turn counts only if the data bear out both of its sides."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects import steps
from reportgen.effects.reference_grid import ReferenceGrid, Where
from reportgen.results.effects import Course, Setting, Stretch

_TAIL = 0.025  # of the rows, at each end
_RIPPLE = 0.05  # of the curve's height: less is no turn, however many rows there are
_LEVEL = 0.1  # of its height: the most that a flat stretch may move
_LONG = 0.2  # of the predictor's range: the least that a flat stretch must cover
_BEND = 0.06  # of a move: how far it is ahead of a straight line, halfway
_DIP = 0.01  # of a move: how far it may first go the other way
_JUMP = 0.3  # of its height, between neighbouring points


def trace_course(reference: ReferenceGrid, name: str, x: Floats, where: Where, seen: Floats) -> Course | None:
    """None for a curve with a gap, a pole or a jump, which words would misdescribe."""
    curve = _Curve(reference, name, x, where, seen)
    if len(x) < 2 or not np.isfinite(curve.y).all() or curve.jumps():
        return None
    # The few rows at either end should not set the size of a move, unless the curve moves nowhere else.
    low, high = np.quantile(seen, [_TAIL, 1 - _TAIL], method="inverted_cdf") if len(seen) else (x[0], x[-1])
    sparse = 2 * _TAIL * np.ptp(x)  # an end that is about as well filled as the rest stays
    inner = x[((low <= x) | (low - x[0] < sparse)) & ((x <= high) | (x[-1] - high < sparse))]
    inner = inner[inner >= 0] if low >= 0 else inner  # a few negative values may well be impossible
    central = _Curve(reference, name, inner, where, seen) if len(inner) > steps.FEW_VALUES else curve
    return (central if len(central.turns()) > 1 else curve).course()


class _Curve:
    """Heights are on the model's own scale, where a sevenfold rise is large however low it starts."""

    def __init__(self, reference: ReferenceGrid, name: str, x: Floats, where: Where, seen: Floats) -> None:
        self.reference, self.name, self.x, self.where, self.seen = reference, name, x, where, seen
        self.rows = reference.along(name, x, where)
        self.y = reference.estimate(self.rows - self.rows[0])[0]
        self.height = float(np.ptp(self.y))
        self.last = len(x) - 1
        # Turns are picked after seeing the curve, so the test allows for as many as it could make.
        freedom = int(np.clip(np.count_nonzero(np.ptp(self.rows, axis=0)) - 1, 1, 10))
        self.critical = reference.fit.critical(1 - (1 - reference.confidence) / freedom)

    def jumps(self) -> bool:
        gaps = np.abs(np.diff(self.y))
        if len(gaps) < 20:
            return False
        sudden = gaps[1:-1] > _JUMP * np.ptp(self.y)
        isolated = gaps[1:-1] > 10 * np.maximum(gaps[:-2], gaps[2:])
        turning = np.diff(self.y)[1:-1] * np.diff(self.y)[2:] < 0
        even = np.diff(self.x)[1:-1] < 0.03 * np.ptp(self.x)
        return bool((sudden & even & (isolated | turning)).any())

    def clear(self, row: Floats) -> bool:
        value, error = self.reference.estimate(row[None])
        return self.reference.exact or not abs(value[0]) <= self.critical * error[0]

    def moves(self, i: int, j: int) -> bool:
        return abs(self.y[j] - self.y[i]) > _RIPPLE * self.height and self.clear(self.rows[j] - self.rows[i])

    def stretch(self, i: int, j: int, flat: bool = False) -> Stretch:
        start, end = (self.reference.inputs.setting(self.name, self.x[k]) for k in (i, j))
        (change,) = self.reference.compare([(start, end, self.where)])
        share = float(np.mean((self.x[i] <= self.seen) & (self.seen <= self.x[j]))) if len(self.seen) else np.nan
        if flat or change.direction == "unclear" or abs(self.y[j] - self.y[i]) < 0.5 * np.ptp(self.y[i : j + 1]):
            return Stretch("flat" if flat else "unclear", change, share)
        return Stretch("rises" if change.direction == "higher" else "falls", change, share)

    def course(self) -> Course:
        span = float(self.x[0]), float(self.x[-1])
        if len(knots := self.turns()) < 2:
            return Course(self.where, (self.stretch(0, self.last),), None, self.points([]), span)
        # A ripple at either end is no reason to stop short of it.
        for end, inner, edge in ((0, 1, 0), (-1, -2, self.last)):
            if self.level(knots[end], edge, _RIPPLE) and self.moves(knots[inner], edge):
                knots[end] = edge
        stretches = [self.stretch(i, j) for i, j in pairwise(knots)]
        # Only the largest move is sized, and a long level run must not be passed off as part of it.
        sizes = np.abs(np.diff(self.y[knots]))
        main = int(np.argmax(sizes >= 0.8 * sizes.max()))  # the first, if several are about as large
        first, turn = knots[main : main + 2]
        if (settled := self.settles(first, turn)) < turn:
            stretches[main : main + 1] = self.stretch(first, settled), self.stretch(settled, turn, flat=True)
        return Course(self.where, tuple(stretches), self.bend(first, settled), self.points(knots), span, main)

    def points(self, knots: list[int]) -> tuple[tuple[Setting, float], ...]:
        """Predictions at three round values at most, of which the nearest give way to the turns."""
        inputs = self.reference.inputs
        only_these = inputs.observed_only(self.name) or len(self.x) <= steps.FEW_VALUES
        x = steps.spaced(self.x if only_these else steps.ticks(*steps.central(self.seen, self.x[0], self.x[-1])), 3)
        turns = self.x[[k for k in knots if 0 < k < self.last][:2]]
        for turn in turns[: len(x) - 1]:
            x = np.delete(x, np.abs(x - turn).argmin())
        x = np.union1d(x, turns)
        fitted = self.reference.predict(self.reference.along(self.name, x, self.where))[0]
        return tuple((inputs.setting(self.name, a), float(b)) for a, b in zip(x, fitted, strict=True) if np.isfinite(b))

    def turns(self) -> list[int]:
        """The ends of the rises and falls that the data bear out. The smallest doubtful one is dropped, repeatedly."""
        knots = self.extremes(list(range(len(self.x))))
        while doubtful := [k for k in range(len(knots) - 1) if not self.moves(knots[k], knots[k + 1])]:
            k = min(doubtful, key=lambda k: abs(self.y[knots[k + 1]] - self.y[knots[k]]))
            if k == 0 or k == len(knots) - 2:
                del knots[0 if k == 0 else -1]
            else:
                del knots[k : k + 2]
            knots = self.extremes(knots)
        return knots

    def extremes(self, points: list[int]) -> list[int]:
        kept = points[:1]
        for point in points[1:]:
            onward = len(kept) > 1 and (self.y[point] - self.y[kept[-1]]) * (self.y[kept[-1]] - self.y[kept[-2]]) >= 0
            kept[len(kept) - onward :] = [point]
        return kept

    def level(self, i: int, j: int, share: float) -> bool:
        return bool(np.ptp(self.y[min(i, j) : max(i, j) + 1]) <= share * self.height)

    def settles(self, start: int, end: int) -> int:
        """The point from which a long rest of this move is both small and within the noise; else its end."""
        for point in range(start + 1, end):
            if self.x[end] - self.x[point] >= _LONG * np.ptp(self.x) and self.level(point, end, _LEVEL):
                value, error = self.reference.estimate(self.rows[point + 1 : end + 1] - self.rows[point])
                quiet = not self.reference.exact and (np.abs(value) <= self.reference.critical * error).all()
                if quiet and self.moves(start, point):
                    return point
        return end

    def bend(self, i: int, j: int) -> Literal["eases", "steepens"] | None:
        """Only where it is so both on the model's scale and on the response's."""
        middle = int(np.abs(self.x - (self.x[i] + self.x[j]) / 2).argmin())
        share, three = (self.x[middle] - self.x[i]) / (self.x[j] - self.x[i]), [i, middle, j]
        heights = np.array([self.y[three], self.reference.predict(self.rows[three])[0]])
        ahead = (heights[:, 1] - heights[:, 0]) / (heights[:, 2] - heights[:, 0]) - share
        doubles_back = np.ptp(self.y[i : j + 1]) > (1 + _DIP) * abs(self.y[j] - self.y[i])
        if (
            doubles_back
            or middle in (i, j)
            or not self.clear(self.rows[middle] - (1 - share) * self.rows[i] - share * self.rows[j])
        ):
            return None
        return "eases" if all(ahead >= _BEND) else "steepens" if all(ahead <= -_BEND) else None
