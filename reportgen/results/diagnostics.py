"""The checks on a fitted model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostics:
    pass
