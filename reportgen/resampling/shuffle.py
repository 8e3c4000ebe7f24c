"""Seeded shuffles that give the same order as R's `set.seed(seed); sample(n)`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Ints
from reportgen.results.evaluation import Sampler

R_SAMPLER_ROWS = 100_000

_WORD = 2**32


class Shuffler:
    """One stream of random numbers: each shuffle goes on where the last one stopped."""

    def __init__(self, seed: int, sampler: Sampler) -> None:
        self.sampler = sampler
        self._fast = np.random.default_rng(seed % _WORD)
        self._words = _twister(seed)
        self._draw = self._by_rounding if sampler == "rounding" else self._by_rejection

    def shuffled(self, values: Ints) -> Ints:
        """R's `sample(values)`."""
        return self._fast.permutation(values) if self.sampler == "fast" else values[self.order(len(values))]

    def order(self, n: int) -> Ints:
        """R's `sample(n)`, counting from 0."""
        if self.sampler == "fast":
            return self._fast.permutation(n)
        urn, drawn = list(range(n)), []
        for left in range(n, 0, -1):
            place = self._draw(left)
            drawn.append(urn[place])
            urn[place] = urn[left - 1]
        return np.array(drawn, dtype=np.intp)

    def with_replacement(self, n: int) -> Ints:
        """R's `sample(n, replace = TRUE)`, counting from 0."""
        if self.sampler == "fast":
            return self._fast.integers(n, size=n)
        return np.array([self._draw(n) for _ in range(n)], dtype=np.intp)

    def _by_rounding(self, size: int) -> int:
        return size * next(self._words) >> 32

    def _by_rejection(self, size: int) -> int:
        """Take 16 bits from each word, and draw again until the number is below `size`."""
        bits = (size - 1).bit_length()
        while True:
            value = next(self._words) >> 16
            if bits >= 16:
                value = value << 16 | next(self._words) >> 16
            value &= (1 << bits) - 1
            if value < size:
                return value


def _twister(seed: int) -> Iterator[int]:
    """The Mersenne Twister's words. R fills its state from a congruential generator, past the first 51 values."""
    values = []
    for _ in range(51 + 624):
        seed = (69069 * seed + 1) % _WORD
        values.append(seed)
    twister = np.random.MT19937(0)
    twister.state = {"bit_generator": "MT19937", "state": {"key": np.array(values[51:], dtype=np.uint32), "pos": 624}}
    while True:
        yield from twister.random_raw(4096).tolist()
