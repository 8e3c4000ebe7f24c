"""The spec's models as candidates: one for each value of a sweep, with every name tied to a column."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from reportgen import limits
from reportgen.errors import Fault, InputError, Key, blame, collecting, did_you_mean
from reportgen.formula import (
    Call,
    Formula,
    Name,
    Node,
    Number,
    column_or_name,
    find_column,
    names_in,
    parse,
    resolve,
    substitute,
)
from reportgen.spec.keys import Cluster, Evaluation, Model, Spec, VariableSpec
from reportgen.table import number_text


@dataclass(frozen=True)
class Candidate:
    name: str
    key: Key  # its model's place in the spec
    formula: Formula
    options: Model
    sweep: Mapping[str, float]
    weights: str | None
    cluster: str | None
    response: str  # the column that it explains, which candidates that compete all share
    swept_columns: Mapping[str, str] = field(default_factory=dict)
    declared: VariableSpec = field(default_factory=VariableSpec)  # what `variables` says of the response
    # For a kind that draws random numbers, or folds of its own, inside a fit.
    evaluation: Evaluation = field(default_factory=Evaluation.model_construct)
    absorbed: tuple[str, ...] = ()
    instruments: Formula | None = None  # the response on all the excluded instruments

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that a prediction needs."""
        return tuple(dict.fromkeys((*self.formula.predictors, *self.absorbed)))

    @property
    def modelled(self) -> tuple[str, ...]:
        instruments = self.instruments.predictors if self.instruments else ()
        return tuple(dict.fromkeys((*self.formula.columns, *instruments, *self.absorbed)))

    @property
    def columns(self) -> tuple[str, ...]:
        roles = (column for column in (self.weights, self.cluster) if column is not None)
        return tuple(dict.fromkeys((*self.modelled, *roles)))


def expand_candidates(spec: Spec, columns: Sequence[str], index: Sequence[str] = ()) -> tuple[Candidate, ...]:
    """`index` names the columns that were a table's index or row names."""
    count = sum(math.prod(map(len, model.sweep.values())) for model in spec.models.values())
    if count > limits.CANDIDATES:
        problem = f"makes {count:,} candidates, and the limit is {limits.CANDIDATES:,}. Sweep over fewer values."
        raise InputError(problem, ("models",))
    reserved = [*_reserved(spec, columns), *index]
    candidates: list[Candidate] = []
    faults: list[Fault] = []
    for name, model in spec.models.items():
        with collecting(faults, ("models", name)):
            candidates += (replace(one, evaluation=spec.evaluation) for one in _expand(name, model, columns, reserved))
    responses, disagreements = ([], []) if spec.evaluation.side_by_side else _shared_responses(candidates)
    if faults := [*faults, *disagreements, *_repeated_names(candidates)]:
        raise InputError(dict.fromkeys(faults))
    if responses:
        candidates = [replace(candidate, response=responses[0]) for candidate in candidates]
    declared = {column_or_name(name, columns): variable for name, variable in spec.variables.items()}
    return tuple(replace(one, declared=declared.get(one.response, one.declared)) for one in candidates)


def predictors_of(candidates: Iterable[Candidate]) -> list[str]:
    """The columns on the right of any formula, each once."""
    return list(dict.fromkeys(name for candidate in candidates for name in candidate.formula.predictors))


def _reserved(spec: Spec, columns: Sequence[str]) -> list[str]:
    """The columns that only label rows, and so are no part of the dot."""
    plan = spec.evaluation
    folds = plan.cross_validation and plan.cross_validation.column
    names = (spec.data.id, plan.split and plan.split.column, folds, plan.group, spec.batch and spec.batch.by)
    return [column_or_name(name, columns) for name in names if isinstance(name, str)]


def _expand(name: str, model: Model, columns: Sequence[str], reserved: Sequence[str]) -> Iterator[Candidate]:
    key = ("models", name)
    node = parse(model.formula)
    _check_sweep(model, node, key)
    with blame(*key, "weights"):
        weights = None if model.weights is None else find_column(model.weights, columns)
    with blame(*key, "std_errors"):
        cluster = find_column(model.std_errors.cluster, columns) if isinstance(model.std_errors, Cluster) else None
    with blame(*key, "absorb"):
        absorbed = tuple(dict.fromkeys(find_column(column, columns) for column in model.absorb))
    with blame(*key, "instruments"):
        listed = [parse(term) for terms in model.instruments.values() for term in terms]
        excluded: Node = Number(1)
        for term in listed:
            excluded = Call("+", (excluded, term))
        used = names_in(resolve(excluded, columns))
    reserved = [*reserved, *filter(None, (weights, cluster)), *absorbed, *used]
    swept = [_swept(values, columns, (*key, "sweep", parameter)) for parameter, values in model.sweep.items()]
    for values in product(*swept):
        sweep = dict(zip(model.sweep, values, strict=True))
        leaves: dict[str, Node] = {k: Name(v) if isinstance(v, str) else Number(v) for k, v in sweep.items()}
        formula = Formula.parse(
            substitute(node, {k: leaves[k] for k in leaves.keys() - model.settings}), columns, reserved
        )
        setting = ", ".join(f"{k} {v if isinstance(v, str) else number_text(v)}" for k, v in sweep.items())
        label = f"{name} ({setting})" if sweep else name
        numbers = {k: v for k, v in sweep.items() if not isinstance(v, str)}
        named = {k: v for k, v in sweep.items() if isinstance(v, str)}
        with blame(*key, "instruments"):
            instruments = Formula.parse(Call("~", (formula.response, excluded)), columns) if listed else None
        plain = Candidate(label, key, formula, model, numbers, weights, cluster, formula.columns[0], named)
        yield replace(plain, absorbed=absorbed, instruments=instruments)


def _swept(values: Sequence[float | str], columns: Sequence[str], key: Key) -> Sequence[float | str]:
    """A name becomes one leaf of the formula's tree, so it can add no operator."""
    names = [value for value in values if isinstance(value, str)]
    if names and len(names) < len(values):
        raise InputError(f'mixes numbers with the name "{names[0]}". Give only numbers, or only columns.', key)
    with blame(*key):
        return [find_column(name, columns) for name in names] or values


def _check_sweep(model: Model, node: Node, key: Key) -> None:
    names = (*names_in(node), *model.settings)
    for parameter, values in model.sweep.items():
        if parameter not in names:
            hint = did_you_mean(parameter, names) or f" Put it where the number goes, as in poly(x, {parameter})."
            raise InputError(f'"{parameter}" is not in the formula.{hint}', (*key, "sweep", parameter))
        if not values:
            raise InputError("has no values. Give a list, or a range such as 1..5.", (*key, "sweep", parameter))


def _shared_responses(candidates: Sequence[Candidate]) -> tuple[list[str], list[Fault]]:
    """The columns that are on the left of every formula, and a fault for each model that has none of them."""
    shared = list(names_in(candidates[0].formula.response)) if candidates else []
    faults = []
    for candidate in candidates:
        own = names_in(candidate.formula.response)
        if common := [name for name in shared if name in own]:
            shared = common
        else:
            problem = (
                f'explains "{own[0]}", but "{candidates[0].name}" explains "{shared[0]}". Models that compete explain '
                "one column: transform it in the formula, as in log(y) ~ x. To set different responses side "
                'by side, write "evaluation: none".'
            )
            faults.append(Fault(problem, candidate.key))
    return shared, faults


def _repeated_names(candidates: Sequence[Candidate]) -> Iterator[Fault]:
    seen = set()
    for candidate in candidates:
        if candidate.name in seen:
            yield Fault(f'makes a second candidate named "{candidate.name}". Remove or rename it.', candidate.key)
        seen.add(candidate.name)
