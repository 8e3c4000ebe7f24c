"""What a fitted model's terms mean."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interpretation:
    pass
