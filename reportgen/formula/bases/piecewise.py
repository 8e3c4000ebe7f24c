"""Piecewise polynomials: the form in which every spline and smooth is evaluated."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats


@dataclass(frozen=True, eq=False)
class Piecewise:
    """Several functions with the same breaks. The first and the last piece go on for ever."""

    breaks: Floats  # between the pieces
    centres: Floats
    units: Floats  # each piece is a polynomial in (x - centre) / unit
    coefficients: Floats  # by function, power and piece

    def __call__(self, x: Floats) -> Floats:
        piece = np.searchsorted(self.breaks, x, "right")
        local = (x - self.centres[piece]) / self.units[piece]
        out = np.empty((len(x), len(self.coefficients)), order="F")
        for column, powers in zip(out.T, self.coefficients, strict=True):
            column[:] = powers[-1][piece]
            for coefficient in powers[-2::-1]:
                column *= local
                column += coefficient[piece]
        return out

    def combine(self, weights: Floats) -> Piecewise:
        """New functions, one for each column of weights on the present ones."""
        return Piecewise(self.breaks, self.centres, self.units, np.tensordot(weights.T, self.coefficients, 1))

    def derivative(self, order: int, piece: int, x: float) -> Floats:
        powers = np.polynomial.polynomial.polyder(self.coefficients[:, :, piece].T, order, 1 / self.units[piece])
        return np.asarray(np.polynomial.polynomial.polyval((x - self.centres[piece]) / self.units[piece], powers))

    def linear_beyond(self, low: float, high: float) -> Piecewise:
        """The same functions between these ends, and their tangents outside."""
        coefficients = np.pad(self.coefficients, ((0, 0), (0, 0), (1, 1)))
        for piece, x in ((0, low), (-1, high)):
            for order in (0, 1):
                coefficients[:, order, piece] = self.derivative(order, piece, x)
        breaks, centres = np.r_[low, self.breaks, high], np.r_[low, self.centres, high]
        return Piecewise(breaks, centres, np.r_[1, self.units, 1], coefficients)
