"""Which rows to draw, where there are too many."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.sampling import sample_rows


def sample_with_ends(size: int, *arrays: Floats) -> Ints:
    """A random sample, and the one row at each end of each array. More would look like clusters of their own."""
    ends = [end(values) for values in arrays for end in (np.argmin, np.argmax)]
    return np.union1d(sample_rows(len(arrays[0]), size=size), ends)


def evenly_spaced(ascending: Floats, size: int) -> Ints:
    """Rows at even steps along the axis, which takes in every row of a thin tail."""
    if len(ascending) <= size:
        return np.arange(len(ascending))
    return np.unique(np.searchsorted(ascending, np.linspace(ascending[0], ascending[-1], size)))


def peaks(y: Floats, most: int) -> Ints:
    """The ends of a long series, and the highest and lowest point of each short stretch."""
    if len(y) <= most:
        return np.arange(len(y))
    stretches = np.array_split(np.arange(len(y)), most // 2)
    return np.unique([0, len(y) - 1, *(s[pick(y[s])] for s in stretches for pick in (np.argmin, np.argmax))])
