"""The kinds of model. A new one is a module with a `KIND`, a prose file and a line here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from reportgen.candidates import Candidate
from reportgen.models.kind import FittedModel, ModelKind
from reportgen.resampling.folds import Folds, OutOfFold
from reportgen.table import Table

# The first that claims a candidate fits it. A module imports its library only when it fits.
KINDS = {
    "learner": "reportgen.models.predictive.learners",
    "cox": "reportgen.models.cox.kind",
    "ordinal": "reportgen.models.classes.ordinal",
    "multinomial": "reportgen.models.classes.multinomial",
    "mixed": "reportgen.models.mixed.kind",
    "penalized": "reportgen.models.predictive.penalized",
    "stepwise": "reportgen.models.stepwise.kind",
    "instrumental_variables": "reportgen.models.panel.instruments",
    "fixed_effects": "reportgen.models.panel.kind",
    "glm": "reportgen.models.glm.kind",
}


def kind_named(name: str) -> ModelKind[Any]:
    kind: ModelKind[Any] = import_module(KINDS[name]).KIND
    return kind


def kind_of(candidate: Candidate) -> ModelKind[Any]:
    return next(kind for kind in map(kind_named, KINDS) if kind.claims(candidate))


def fit_all(candidates: Sequence[Candidate], rows: Table, folds: Folds | None = None) -> list[FittedModel]:
    """`folds` are those that will be cross-validated, for a kind that can share work between the two."""
    fits: dict[str, FittedModel] = {}
    for kind in dict.fromkeys(map(kind_of, candidates)):
        own = [candidate for candidate in candidates if kind_of(candidate) is kind]
        fits |= {fit.candidate.name: fit for fit in kind.fit_all(own, rows, folds)}
    return [fits[candidate.name] for candidate in candidates]


def by_kind(fits: Sequence[FittedModel]) -> Iterator[tuple[ModelKind[Any], list[FittedModel]]]:
    for kind in dict.fromkeys(kind_of(fit.candidate) for fit in fits):
        yield kind, [fit for fit in fits if kind_of(fit.candidate) is kind]


def cross_validate(fits: Sequence[FittedModel], folds: Folds) -> dict[str, OutOfFold]:
    results: dict[str, OutOfFold] = {}
    for kind, own in by_kind(fits):
        results.update(zip((fit.candidate.name for fit in own), kind.cross_validate(own, folds), strict=True))
    return {fit.candidate.name: results[fit.candidate.name] for fit in fits}
