"""The rows to predict. They are read, derived and coded as the training rows were."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Bools
from reportgen.candidates import predictors_of
from reportgen.data import levels, rows
from reportgen.data.column_types import CATEGORY, ColumnType, Style
from reportgen.data.joining import Joiner
from reportgen.data.loading import load
from reportgen.data.plan import BATCH, ID, WINDOW, DataPlan, Derivation, parse_steps, trace
from reportgen.data.readers import faults_of, open_source
from reportgen.data.row_index import RowIndex
from reportgen.data.spelling import SYMBOLS
from reportgen.errors import Fault, InputError, Key, blame, did_you_mean
from reportgen.formula import Expression, Node, as_factor, find_column, learn, names_in
from reportgen.results.reading import IN_UTC, Reading
from reportgen.spec.job import Job
from reportgen.spec.keys import Source
from reportgen.table import Column, Table


@dataclass(frozen=True)
class NewRows:
    table: Table  # its columns have the names that they have in the training data
    reading: Reading
    derivations: tuple[Derivation, ...]
    filter: Node | None
    index: RowIndex | None

    def wanted(self, derived: Table, job: Job) -> Bools:
        """The rows that pass the filter of `predict`, and lie in its window."""
        kept = rows.passing(derived, self.filter, "predict")
        if window := job.spec.predict and job.spec.predict.window:
            days = rows.days_of(derived, window.column, ("predict", *WINDOW[1:]))
            kept &= rows.in_window(days, window.days, job.as_of)
        return kept

    def of_group(self, by: str, group: Column) -> NewRows:
        column = self.table[by]
        if column.coded and group.coded:
            own = levels.places(group.levels, column.levels)[group.values[0]]
            mine = (column.values == own) & (own >= 0 or bool(group.missing[0]))
        else:
            mine = column.missing if group.missing[0] else column.values == group.values[0]
        return replace(self, table=levels.without_unused_levels(self.table.take(mine)), index=None)


def read_new_rows(job: Job, plan: DataPlan, training: Reading, joiners: Sequence[Joiner] = ()) -> NewRows:
    source = job.spec.predict
    assert source is not None
    source = source.model_copy(update={"rename": job.spec.data.rename | source.rename})
    source = source.model_copy(update={"missing": [*job.spec.data.missing, *source.missing]})
    frame = job.new_frames.get(job.name)
    raw, file = open_source(job, "predict", source, frame)
    # Rows that have a lookup table's key get its columns, unless they bring their own.
    looked_up = {
        name: one for one in joiners if set(one.by) <= set(raw.names) for name in one.made if name not in raw.names
    }
    spellings = _spellings(
        [*raw.names, *looked_up], [*plan.column_types, *(step.name for step in plan.derivations)], training.names
    )
    derivations, condition = _steps(source, plan, list(spellings))
    required = [name for candidate in plan.candidates for name in candidate.inputs]
    required += [*(names_in(condition) if condition else ()), *([source.window.column] if source.window else ())]
    _refuse_absent(trace(derivations, required)[1] - spellings.keys(), plan, raw.names)
    derivations, inputs = trace(derivations, [*required, *_optional(source, plan)])
    essential = trace(derivations, required)[1]
    column_types = {
        spellings[name]: _wish(name, plan, training, name in essential) for name in spellings if name in inputs
    }
    joins = {
        one: {name: column_types.pop(name) for name in list(column_types) if looked_up.get(name) is one}
        for one in joiners
    }
    for joiner in filter(joins.get, joiners):
        column_types = joiner.input_types(column_types)
    in_files = bool(file or raw.reading.files)
    style = Style.of(source, "predict", raw.decimal or (training.decimal if in_files else None), raw.reading.separator)
    style = replace(style, utc=any(form.endswith(IN_UTC) for form in training.date_formats.values()))
    with faults_of("predict", source if in_files else None):
        table, reading = load(raw, column_types, style)
        if not len(table):
            raise InputError("has no rows to predict.")
        unstripped = {
            name: own for name, own in spellings.items() if own in column_types and not column_types[own].strip
        }
        _refuse_other_units(unstripped, training, reading)
    for joiner in filter(joins.get, joiners):
        table = joiner.apply(table, joins[joiner])[0]
    columns = {name: table[own] for name, own in spellings.items() if own in table}
    return NewRows(Table(columns, table.rows), reading, derivations, condition, RowIndex.of(frame))


def _refuse_other_units(spellings: Mapping[str, str], training: Reading, new: Reading) -> None:
    """Numbers with no unit are taken to be in the data's. A currency sign is accepted where the data has none."""
    for name, own in spellings.items():
        before, now = _unit(training, name), _unit(new, own)
        if not now or name not in training.kinds or (not before and now in SYMBOLS):
            continue
        if now.removesuffix("s") != (before or "").removesuffix("s"):
            there = f'is in "{before}"' if before else "has no unit"
            raise InputError(f'column "{own}" is in "{now}", but in the data it {there}. Write it in the same way.')


def _unit(reading: Reading, name: str) -> str | None:
    """The unit that a column of numbers had in its cells, or in which its durations were counted."""
    if reading.kinds.get(name) != "number":
        return None
    return reading.symbols.get(name) or reading.date_formats.get(name)


def _spellings(own: Sequence[str], wanted: Sequence[str], training: Sequence[str]) -> dict[str, str]:
    """Each column's name in the training data, where it has one, and its name here."""
    renamed = {}
    strangers = [name for name in own if name not in training and name not in wanted]
    for name in wanted:
        if name not in own:
            with suppress(InputError):
                renamed[find_column(name, strangers)] = name
    return {renamed.get(name, name): name for name in own}


def _steps(source: Source, plan: DataPlan, names: Sequence[str]) -> tuple[tuple[Derivation, ...], Node | None]:
    """The derivations whose inputs are there. Those of `predict` come before or after the data's, as they can."""
    faults: list[Fault] = []
    own, condition = parse_steps(source, "predict", [*names, *(step.name for step in plan.derivations)], faults)
    if faults:
        raise InputError(faults)
    inherited = [step for step in plan.derivations if step.name not in source.derive]
    pending = {step.name for step in inherited}
    present, steps = set(names), []
    early = [step for step in own if not pending & set(names_in(step.node))]
    for step in (*early, *inherited, *own):
        if step not in steps and present.issuperset(names_in(step.node)):
            steps.append(step)
            present.add(step.name)
    return tuple(steps), condition


def _optional(source: Source, plan: DataPlan) -> list[str]:
    """The columns that are used where the new rows have them, the response among them."""
    models = [name for c in plan.candidates for name in (*c.formula.columns, c.weights)]
    return [name for name in (*models, source.id, *map(plan.roles.get, (ID, BATCH, ("evaluation", "group")))) if name]


def _refuse_absent(absent: set[str], plan: DataPlan, names: Sequence[str]) -> None:
    faults = []
    for name in sorted(absent):
        inputs = sorted(trace(plan.derivations, [name])[1] - {name})
        either = f", nor all of {levels.listed(inputs)}, from which it is derived" if inputs else ""
        hint = did_you_mean(name, names) or f" Its columns are {levels.listed(names)}."
        faults.append(Fault(f'has no column "{name}"{either}, and a model needs it.{hint}', ("predict",)))
    if faults:
        raise InputError(faults)


def _wish(name: str, plan: DataPlan, training: Reading, essential: bool) -> ColumnType:
    kind = training.kinds.get(name)
    if kind is None or name not in plan.column_types:
        return ColumnType.declared(plan.variables[name][1]) if name in plan.variables else ColumnType()
    expected = plan.column_types[name]
    if kind in ("text", "factor"):
        return ColumnType("text")
    if expected.kind in ("label", "duration"):
        return expected
    if kind == "date":
        day_first = {"%d": True, "%m": False}.get(training.date_formats.get(name, "")[:2])
        return replace(expected, kind="date", day_first=day_first)
    if expected.kind == "category" or not (essential or expected.strip or _unit(training, name)):
        return CATEGORY
    return ColumnType(kind, unit=_unit(training, name), strip=expected.strip)


def prepare_new_rows(
    job: Job, new: NewRows, plan: DataPlan, learnt: Mapping[Key, Expression], training: Table
) -> Table:
    """No row is dropped for a missing value or an unseen level: it stays, and gets no prediction."""
    source, table = job.spec.predict, new.table
    assert source is not None
    for step in new.derivations:
        if all(name in table for name in names_in(step.node)):
            with blame(*step.key):
                expression = learnt.get(step.key) or learn(step.node, table)
                table = table.assign({step.name: expression.run(table)})
    kept = new.wanted(table, job)
    if len(table) and not kept.any():
        raise InputError("leaves no rows to predict.", ("predict", "filter" if new.filter else "window"))
    if source.id and ID in plan.roles and source.id in table:
        table = table.assign({plan.roles[ID]: table[source.id]})
    table = table if kept.all() else table.take(kept)
    names = {source.id: table[source.id]} if source.id and source.id in table and ID not in plan.roles else {}
    return Table(names | dict(like_training(table, plan, training)), table.rows)


def like_training(table: Table, plan: DataPlan, training: Table) -> list[tuple[str, Column]]:
    predictors = predictors_of(plan.candidates)
    columns = []
    for name in filter(table.__contains__, training.columns):
        column, model = table[name], training[name]
        if name in plan.variables:
            with blame(*plan.variables[name][0]):
                column = levels.retyped(column, name, plan.variables[name][1])
        if name not in plan.required:
            columns.append((name, column))
        elif model.coded:
            columns.append((name, _with_training_levels(as_factor(column), model)))
        elif column.kind == model.kind or column.missing.all():
            columns.append((name, replace(model, values=column.with_nan)))
        elif name not in predictors and any(name in one.formula.groups for one in plan.candidates):
            columns.append((name, column))  # groups are matched by their text
        elif name in predictors:
            raise InputError(f'"{name}" is of kind {column.kind} here, but {model.kind} in the data.', ("predict",))
    return columns


def _with_training_levels(factor: Column, model: Column) -> Column:
    """Unseen levels come after the training rows' own."""
    places = levels.places(factor.levels, model.levels)
    unseen = np.flatnonzero(places[:-1] < 0)
    places[unseen] = len(model.levels) + np.arange(len(unseen))
    return replace(model, values=places[factor.values], levels=(*model.levels, *(factor.levels[i] for i in unseen)))
