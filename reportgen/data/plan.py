"""What a spec asks of a table with these columns, worked out before any cell is read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.candidates import Candidate, expand_candidates
from reportgen.data.column_types import ColumnType, choose_column_types
from reportgen.errors import Fault, InputError, Key, collecting
from reportgen.formula import Node, find_column, names_in, parse_expression
from reportgen.spec.keys import Source, Spec, Variable

ID = ("data", "id")
WINDOW = ("data", "window", "column")
AGE = ("expect", "max_age", "column")
BATCH = ("batch", "by")
TIME = ("evaluation", "time")


@dataclass(frozen=True)
class Derivation:
    name: str
    node: Node
    key: Key


@dataclass(frozen=True)
class DataPlan:
    candidates: tuple[Candidate, ...]
    derivations: tuple[Derivation, ...]  # only those that something uses
    filter: Node | None
    roles: Mapping[Key, str]  # the columns that other keys of the spec name
    variables: Mapping[str, tuple[Key, Variable]]
    column_types: Mapping[str, ColumnType]  # the columns to read, and no others

    @property
    def modelled(self) -> list[str]:
        """The columns of the formulas, the response first."""
        columns = (name for candidate in self.candidates for name in candidate.formula.columns)
        return list(dict.fromkeys((self.candidates[0].response, *columns)))

    @property
    def required(self) -> list[str]:
        """The columns in which a row must have a value."""
        columns = (name for candidate in self.candidates for name in candidate.columns)
        evaluation = (name for key, name in self.roles.items() if key[0] == "evaluation")
        return list(dict.fromkeys((*self.modelled, *columns, *evaluation)))


def make_plan(spec: Spec, names: Sequence[str]) -> DataPlan:
    faults: list[Fault] = []
    derivations, condition = parse_steps(spec.data, "data", names, faults)
    columns = list(dict.fromkeys((*names, *spec.data.derive)))
    candidates: tuple[Candidate, ...] = ()
    roles, variables = {}, {}
    with collecting(faults):
        candidates = expand_candidates(spec, columns)
    for key, name in _roles(spec):
        with collecting(faults, key):
            roles[key] = find_column(name, columns)
    for name, variable in spec.variables.items():
        with collecting(faults, ("variables", name)):
            variables[find_column(name, columns)] = (("variables", name), variable)
    if faults:
        raise InputError(faults)
    wanted = [name for c in candidates for name in (*c.formula.columns, c.weights, c.cluster) if name is not None]
    derivations, inputs = trace(derivations, [*wanted, *(names_in(condition) if condition else ()), *roles.values()])
    column_types = choose_column_types(
        [name for name in names if name in inputs],
        candidates,
        condition,
        derived={derivation.name: derivation.node for derivation in derivations},
        declared={name: variable for name, (_, variable) in variables.items()},
        times={roles[key] for key in (TIME, WINDOW, AGE) if key in roles},
    )
    return DataPlan(candidates, derivations, condition, roles, variables, column_types)


def parse_steps(
    source: Source, key: str, names: Sequence[str], faults: list[Fault]
) -> tuple[tuple[Derivation, ...], Node | None]:
    """A source's `derive` and `filter`."""
    columns, derivations, condition = list(names), [], None
    for name, text in source.derive.items():
        with collecting(faults, (key, "derive", name)):
            derivations.append(Derivation(name, parse_expression(text, columns), (key, "derive", name)))
        columns += [] if name in columns else [name]
    if source.filter is not None:
        with collecting(faults, (key, "filter")):
            condition = parse_expression(source.filter, columns)
    return tuple(derivations), condition


def trace(derivations: Sequence[Derivation], wanted: Iterable[str]) -> tuple[tuple[Derivation, ...], set[str]]:
    """The derivations that lead to these columns, and the columns that must be there beforehand."""
    needed, live = set(wanted), []
    for derivation in reversed(derivations):
        if derivation.name in needed:
            needed = (needed - {derivation.name}) | set(names_in(derivation.node))
            live.append(derivation)
    return tuple(reversed(live)), needed


def _roles(spec: Spec) -> list[tuple[Key, str]]:
    plan = spec.evaluation
    roles: dict[Key, object] = {
        ID: spec.data.id,
        WINDOW: spec.data.window and spec.data.window.column,
        AGE: spec.expect and spec.expect.max_age and spec.expect.max_age.column,
        BATCH: spec.batch and spec.batch.by,
        TIME: plan.time,
        ("evaluation", "split", "column"): plan.split and plan.split.column,
        ("evaluation", "cross_validation", "column"): plan.cross_validation and plan.cross_validation.column,
        ("evaluation", "stratify"): plan.stratify,
        ("evaluation", "group"): plan.group,
    }
    return [(key, name) for key, name in roles.items() if isinstance(name, str)]
