"""The kinds of model. A new one is a module with a `KIND`, a prose file and a line here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

from reportgen.candidates import Candidate
from reportgen.models.kind import FittedModel, ModelKind
from reportgen.resampling.folds import Folds, OutOfFold
from reportgen.table import Table

# Each kind's module, and the candidates that it claims. The first claim wins, and only that module is imported.
KINDS: dict[str, tuple[str, Callable[[Candidate], object]]] = {
    "learner": ("predictive.learners", lambda one: one.options.learner),
    "cox": ("cox.kind", lambda one: getattr(one.formula.response, "function", None) == "Surv"),
    "ordinal": ("classes.ordinal", lambda one: one.options.family == "ordinal"),
    "multinomial": ("classes.multinomial", lambda one: one.options.family == "multinomial"),
    "mixed": ("mixed.kind", lambda one: one.formula.groups),
    "penalized": ("predictive.penalized", lambda one: one.options.penalty and one.formula.terms),
    "stepwise": ("stepwise.kind", lambda one: one.options.stepwise),
    "instrumental_variables": ("panel.instruments", lambda one: one.instruments),
    "fixed_effects": ("panel.kind", lambda one: one.absorbed),
    "glm": ("glm.kind", lambda one: True),
}


def kind_named(name: str) -> ModelKind[Any]:
    kind: ModelKind[Any] = import_module(f"reportgen.models.{KINDS[name][0]}").KIND
    return kind


def kind_of(candidate: Candidate) -> ModelKind[Any]:
    return kind_named(next(name for name, (_, claims) in KINDS.items() if claims(candidate)))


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
