"""Where a fitted curve rises, turns and flattens. A turn counts only if the data bear out both of its sides."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.effects.reference_grid import ReferenceGrid, Where
from reportgen.results.effects import Change, Course, Stretch

_RIPPLE = 0.05  # of the curve's height: less is no turn, however many rows there are
_LEVEL = 0.08  # of its height: the most that a flat end may move
_STALLED = 0.16  # of its height: the same for a stretch whose moves are within the noise
_LONG = 0.2  # of the predictor's range: the least that a flat end must cover
_SLOW = 0.3  # of the slope that led to it: the most for an end that stalls
_JUMP = 0.3  # of its height, between neighbouring points


def trace_course(reference: ReferenceGrid, name: str, x: Floats, where: Where, seen: Floats) -> Course | None:
    """None for a curve with a gap, a pole or a jump, which words would misdescribe."""
    curve = _Curve(reference, name, x, where)
    if len(x) < 2 or not np.isfinite(curve.linear).all() or curve.jumps():
        return None
    course = curve.course()
    ends = [(float(part.change.start.value), float(part.change.end.value)) for part in course.stretches]
    shares = [float(np.mean((low <= seen) & (seen <= high))) if len(seen) else np.nan for low, high in ends]
    stretches = (replace(part, share=share) for part, share in zip(course.stretches, shares, strict=True))
    return replace(course, stretches=tuple(stretches))


class _Curve:
    def __init__(self, reference: ReferenceGrid, name: str, x: Floats, where: Where) -> None:
        self.reference, self.name, self.x, self.where = reference, name, x, where
        self.rows = reference.along(name, x, where)
        self.linear = reference.estimate(self.rows - self.rows[0])[0]
        # Heights are judged as they are drawn, on the response's scale.
        drawn = reference.predict(self.rows)[0]
        self.y = drawn if np.isfinite(drawn).all() else self.linear
        self.height = float(np.ptp(self.y))
        self.last = len(x) - 1
        # Turns are picked after seeing the curve, so they must pass a stricter test than one fixed in advance.
        freedom = int(np.clip(np.count_nonzero(np.ptp(self.rows, axis=0)), 1, 10))
        self.critical = reference.fit.critical(1 - (1 - reference.confidence) / freedom)

    def jumps(self) -> bool:
        steps = np.abs(np.diff(self.linear))
        if len(steps) < 20:
            return False
        sudden = steps[1:-1] > _JUMP * np.ptp(self.linear)
        isolated = steps[1:-1] > 10 * np.maximum(steps[:-2], steps[2:])
        turning = np.diff(self.linear)[1:-1] * np.diff(self.linear)[2:] < 0
        even = np.diff(self.x)[1:-1] < 0.03 * np.ptp(self.x)
        return bool((sudden & even & (isolated | turning)).any())

    def clear(self, row: Floats) -> bool:
        value, error = self.reference.estimate(row[None])
        return self.reference.exact or not abs(value[0]) <= self.critical * error[0]

    def moves(self, i: int, j: int) -> bool:
        return abs(self.y[j] - self.y[i]) > _RIPPLE * self.height and self.clear(self.rows[j] - self.rows[i])

    def change(self, i: int, j: int) -> Change:
        start, end = (self.reference.inputs.setting(self.name, self.x[k]) for k in (i, j))
        return self.reference.compare([(start, end, self.where)])[0]

    def course(self) -> Course:
        knots = self.turns()
        if len(knots) < 2:
            return Course(self.where, (self.stretch(0, self.last),))
        knots[0] = self.settle(knots[0], knots[1], 0)
        knots[-1] = self.settle(knots[-1], knots[-2], self.last)
        stretches, start = [], knots[0]
        for turn, following in pairwise(knots[1:]):
            left, right = self.plateau(start, turn, following)
            stretches.append(self.stretch(start, left))
            if left < right:
                stretches.append(Stretch("flat", self.change(left, right)))
            start = right
        stretches.append(self.stretch(start, knots[-1]))
        if knots[0] > 0:
            stretches.insert(0, self.quiet(0, knots[0]))
        if knots[-1] < self.last:
            stretches.append(self.quiet(knots[-1], self.last))
        return Course(self.where, tuple(stretches), self.bend() if len(stretches) == 1 else None)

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

    def settle(self, knot: int, inner: int, edge: int) -> int:
        """Where the outermost rise or fall ends: early if a long level run follows, at the edge if little does."""
        outward = 1 if edge > inner else -1
        span = np.ptp(self.x)
        for point in range(inner + outward, knot + outward, outward):
            if abs(self.x[edge] - self.x[point]) < _LONG * span:
                break
            if (self.level(point, edge) or self.stalls(inner, point, edge)) and self.moves(inner, point):
                return point
        short = abs(self.x[edge] - self.x[knot]) < 0.05 * span and self.level(knot, edge)
        return edge if short and self.moves(inner, edge) else knot

    def stalls(self, inner: int, point: int, edge: int) -> bool:
        """Whether all that the curve does between `point` and `edge` is within the noise, and slow by its own pace."""
        low, high = sorted((point, edge))
        pace = abs((self.y[point] - self.y[inner]) / (self.x[point] - self.x[inner]))
        slow = np.ptp(self.y[low : high + 1]) <= _SLOW * pace * (self.x[high] - self.x[low])
        return bool(slow and self.within_noise(point)[low : high + 1].all())

    def within_noise(self, point: int) -> Bools:
        """For each point, whether its height cannot be told from this one's."""
        value, error = self.reference.estimate(self.rows - self.rows[point])
        return np.abs(value) <= (0 if self.reference.exact else self.reference.critical) * error

    def plateau(self, before: int, turn: int, after: int) -> tuple[int, int]:
        """The ends of a long run about a turn that cannot be told from the turn itself; else the turn twice."""
        near = self.within_noise(turn) & (np.abs(self.y - self.y[turn]) <= _STALLED * self.height)
        left = right = turn
        while left - 1 > before and near[left - 1]:
            left -= 1
        while right + 1 < after and near[right + 1]:
            right += 1
        long = self.x[right] - self.x[left] >= _LONG * np.ptp(self.x)
        return (left, right) if long and self.moves(before, left) and self.moves(right, after) else (turn, turn)

    def level(self, i: int, j: int) -> bool:
        return bool(np.ptp(self.y[min(i, j) : max(i, j) + 1]) <= _LEVEL * self.height)

    def stretch(self, i: int, j: int) -> Stretch:
        change = self.change(i, j)
        if change.direction == "unclear" or not self.monotone(i, j):
            return Stretch("unclear", change)
        return Stretch("rises" if change.direction == "higher" else "falls", change)

    def monotone(self, i: int, j: int) -> bool:
        """Whether the move from end to end is the main thing that happens between them."""
        return bool(abs(self.y[j] - self.y[i]) >= 0.5 * np.ptp(self.y[i : j + 1]))

    def quiet(self, i: int, j: int) -> Stretch:
        """An end with no move that the data bear out. It is flat if what it does is also small."""
        small = np.ptp(self.y[i : j + 1]) <= _STALLED * self.height
        return Stretch("flat" if small else "unclear", self.change(i, j))

    def bend(self) -> Literal["eases", "steepens"] | None:
        middle = int(np.abs(self.x - (self.x[0] + self.x[-1]) / 2).argmin())
        if middle in (0, self.last) or not self.height:
            return None
        share = (self.x[middle] - self.x[0]) / np.ptp(self.x)
        done = (self.y[middle] - self.y[0]) / (self.y[-1] - self.y[0])
        bulge = self.rows[middle] - (1 - share) * self.rows[0] - share * self.rows[-1]
        if not abs(done - share) >= 0.1 or not self.clear(bulge):
            return None
        return "eases" if done > share else "steepens"
