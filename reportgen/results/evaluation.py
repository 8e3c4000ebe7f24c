"""How the candidates were compared, and how the winner performs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    pass


@dataclass(frozen=True)
class Comparison:
    pass


@dataclass(frozen=True)
class Performance:
    pass


@dataclass(frozen=True)
class PredictionSummary:
    pass
