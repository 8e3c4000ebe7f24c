"""What a spec asks of a table with these columns, worked out before any cell is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.candidates import Candidate, expand_candidates
from reportgen.data.column_types import ColumnType, choose_column_types
from reportgen.data.variants import further_expressions
from reportgen.errors import Fault, InputError, Key, collecting, did_you_mean
from reportgen.formula import Call, Node, find_column, names_in, parse_expression
from reportgen.spec.job import Job
from reportgen.spec.keys import Source, Spec, VariableSpec

ID = ("data", "id")
WINDOW = ("data", "window", "column")
AGE = ("expect", "max_age", "column")
MONITOR = ("monitor", "column")
BATCH = ("batch", "by")
TIME = ("evaluation", "time")


@dataclass(frozen=True)
class Derivation:
    name: str
    node: Node
    key: Key


@dataclass(frozen=True)
class Needs:
    """What an analysis asks of the data."""

    columns: tuple[str, ...]  # those that it reports on, the response first
    candidates: tuple[Candidate, ...] = ()  # its formulas
    # "all": a row needs every column. "each": each formula has its own complete rows. "none": gaps stay.
    complete: Literal["all", "each", "none"] = "all"


# From a spec, the names of all the columns, and those among them that were an index.
FindNeeds = Callable[[Spec, Sequence[str], Sequence[str]], Needs]


def needs_of_models(spec: Spec, columns: Sequence[str], index: Sequence[str]) -> Needs:
    candidates = expand_candidates(spec, columns, index)
    return needs_of_formulas(candidates, "each" if spec.evaluation.side_by_side else "all")


def needs_of_formulas(candidates: Sequence[Candidate], complete: Literal["all", "each"] = "all") -> Needs:
    columns = (name for candidate in candidates for name in candidate.modelled)
    return Needs(tuple(dict.fromkeys((candidates[0].response, *columns))), tuple(candidates), complete)


@dataclass(frozen=True)
class DataPlan:
    needs: Needs
    derivations: tuple[Derivation, ...]  # only those that something uses
    filter: Node | None
    roles: Mapping[Key, str]  # the columns that other keys of the spec name
    variables: Mapping[str, tuple[Key, VariableSpec]]
    column_types: Mapping[str, ColumnType]  # the columns to read, and no others
    exclusions: Mapping[str, Node]
    further: tuple[str, ...]  # the columns of subgroups and sensitivity analyses, whose gaps cost the models no rows

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.needs.candidates

    @property
    def modelled(self) -> list[str]:
        return list(self.needs.columns)

    @cached_property
    def required(self) -> list[str]:
        """The columns in which a complete row has a value."""
        columns = (name for candidate in self.candidates for name in candidate.columns)
        evaluation = (name for key, name in self.roles.items() if key[0] == "evaluation")
        return list(dict.fromkeys((*self.modelled, *columns, *evaluation)))


def make_plan(
    job: Job, names: Sequence[str], index: Sequence[str], find_needs: FindNeeds, spent: Sequence[str] = ()
) -> DataPlan:
    """`spent` are columns that `aggregate` may have used up, and that `variables` can still describe."""
    spec = job.spec
    faults: list[Fault] = []
    derivations, condition = parse_steps(spec.data, "data", names, faults)
    columns = list(dict.fromkeys((*names, *spec.data.derive)))
    needs = Needs(())
    roles, variables = {}, {}
    with collecting(faults):
        needs = find_needs(spec, columns, index)
    for key, name in _roles(spec):
        with collecting(faults, key):
            roles[key] = find_column(name, columns)
    for name, variable in spec.variables.items():
        with collecting([] if name in job.shared_variables else faults, ("variables", name)):
            variables[find_column(name, dict.fromkeys((*columns, *spent)))] = (("variables", name), variable)
    exclusions, further = {}, []
    for reason, text in spec.data.exclude.items():
        with collecting(faults, ("data", "exclude", reason)):
            exclusions[reason] = parse_expression(text, columns)
    with collecting(faults):
        further = [node for candidate in needs.candidates for node in further_expressions(candidate, columns)]
    if faults:
        raise InputError(faults)
    evaluated = Call("c", (*filter(None, [condition]), *exclusions.values(), *further))
    wanted = [*needs.columns, *(name for candidate in needs.candidates for name in candidate.columns)]
    derivations, inputs = trace(derivations, [*wanted, *names_in(evaluated), *roles.values()])
    times = [roles[key] for key in (TIME, WINDOW, AGE, MONITOR) if key in roles]
    column_types = choose_column_types(
        [name for name in names if name in inputs],
        needs.candidates,
        evaluated,
        derived={derivation.name: derivation.node for derivation in derivations},
        declared={name: variable for name, (_, variable) in variables.items()},
        quantities=[*times, *([] if needs.candidates else wanted)],
        labels={roles[key] for key in (ID, BATCH, ("evaluation", "group")) if key in roles},
    )
    return DataPlan(
        needs, derivations, condition, roles, variables, column_types, exclusions, names_in(Call("c", tuple(further)))
    )


def refuse_unknown_variables(job: Job, plans: Sequence[DataPlan]) -> None:
    """A variable at the top level may be absent from one analysis's data, but not from all."""
    found = {key[-1] for plan in plans for key, _ in plan.variables.values()}
    known = [name for plan in plans for name in (*plan.column_types, *plan.modelled)]
    with job.locating():
        if unknown := [name for name in job.spec.variables if name not in found]:
            problem = "is not a column of any analysis's data."
            raise InputError(Fault(problem + did_you_mean(name, known), ("variables", name)) for name in unknown)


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
        MONITOR: spec.monitor and spec.monitor.column,
        BATCH: spec.batch and spec.batch.by,
        TIME: plan.time,
        ("evaluation", "split", "column"): plan.split and plan.split.column,
        ("evaluation", "cross_validation", "column"): plan.cross_validation and plan.cross_validation.column,
        ("evaluation", "stratify"): plan.stratify,
        ("evaluation", "group"): plan.group,
    }
    return [(key, name) for key, name in roles.items() if isinstance(name, str)]
