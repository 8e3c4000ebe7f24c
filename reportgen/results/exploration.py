"""The model's variables, described."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exploration:
    pass
