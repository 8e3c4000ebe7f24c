"""The rows that every candidate is fitted on: derive, filter, apply `variables`, and drop what is incomplete."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from reportgen.arrays import Bools
from reportgen.candidates import Candidate
from reportgen.data import guards, levels, rows
from reportgen.data.new_rows import prepare_new_rows
from reportgen.data.plan import AGE, ID, WINDOW, DataPlan, make_plan
from reportgen.data.sources import Sources
from reportgen.data.totals import refuse_subtotals
from reportgen.errors import Fault, InputError, blame, collecting
from reportgen.formula import check_finite, names_in, quote_name
from reportgen.results.data import DataSummary, Loss, Variable
from reportgen.spec.job import Job
from reportgen.table import LOGICAL_LEVELS, Column, Table


@dataclass(frozen=True)
class Dataset:
    table: Table  # complete rows, and only the levels that they use
    candidates: tuple[Candidate, ...]
    summary: DataSummary
    new: Table | None = None
    id: str | None = None


def prepare(job: Job, sources: Sources) -> Dataset:
    plan = make_plan(job.spec, sources.reading.names)
    table, learnt = rows.derive(sources.table, plan.derivations)
    table = _retyped(table, plan)
    kept, losses = _chosen_rows(job, plan, table)
    newest = _newest(table, kept, plan)
    identifier = plan.roles.get(ID)
    table = table.select(dict.fromkeys([*plan.required, *filter(None, [identifier])]))
    declared = _declared(table, kept, plan)
    kept = _complete_rows(table, declared, kept, plan, losses)
    if sources.reading.header_row is not None and job.spec.data.footer_rows != 0:  # a text file or a sheet
        refuse_subtotals(table, plan.modelled, kept)
    used = levels.without_unused_levels(declared if kept.all() else declared.take(kept))
    _check(used, plan)
    summary = DataSummary(
        source=sources.source,
        sha256=sources.sha256,
        reading=sources.reading,
        rows_read=len(sources.table),
        rows_used=len(used),
        losses=tuple(loss for loss in losses if loss.rows),
        response=plan.candidates[0].response,
        variables=tuple(_variable(name, used[name], table[name].levels, plan) for name in plan.modelled),
        newest=newest,
        new_reading=sources.new_rows.reading if sources.new_rows else None,
    )
    new = prepare_new_rows(job, sources.new_rows, plan, learnt, used) if sources.new_rows else None
    return Dataset(used, plan.candidates, summary, new, identifier)


def _retyped(table: Table, plan: DataPlan) -> Table:
    for name, (key, variable) in plan.variables.items():
        if name in table:
            with blame(*key):
                table = table.assign({name: levels.retyped(table[name], name, variable)})
    return table


def _chosen_rows(job: Job, plan: DataPlan, table: Table) -> tuple[Bools, list[Loss]]:
    """The rows that pass the filter and lie in the window."""
    if plan.filter is not None:
        with blame("data", "filter"):
            guards.refuse_misspelt_matches(plan.filter, table, filtering=True)
    kept = rows.filtered(table, plan.filter)
    passed = int(kept.sum())
    losses = [Loss("filter", len(table) - passed)]
    if window := job.spec.data.window:
        days = rows.days_of(table, plan.roles[WINDOW], WINDOW)
        inside = kept & rows.in_window(days, window.days, job.as_of)
        if not inside.any():
            span = rows.date_range(days[kept])
            found = f"The dates run from {span[0]} to {span[1]}" if span else "No row has a date"
            problem = f"no row lies in the {window.days:,}-day window that ends on {job.as_of}. {found}."
            raise InputError(f"{problem} Widen the window, or set the run date with --as-of.", WINDOW[:2])
        kept = inside
        losses.append(Loss("window", passed - int(kept.sum())))
    return kept, losses


def _newest(table: Table, kept: Bools, plan: DataPlan) -> date | None:
    span = rows.date_range(rows.days_of(table, plan.roles[AGE], AGE)[kept]) if AGE in plan.roles else None
    return span[1] if span else None


def _declared(table: Table, kept: Bools, plan: DataPlan) -> Table:
    faults: list[Fault] = []
    for name, (key, variable) in plan.variables.items():
        if name in table:
            with collecting(faults):
                table = table.assign({name: levels.declared(table[name], variable, key, kept)})
    if faults:
        raise InputError(faults)
    return table


def _complete_rows(table: Table, declared: Table, kept: Bools, plan: DataPlan, losses: list[Loss]) -> Bools:
    """Drop the rows with a missing value, and then those with a level that the spec does not list."""
    offered = int(kept.sum())
    relisted = [name for name in plan.required if declared[name] is not table[name]]
    for reason, source, names in (("missing", table, plan.required), ("levels", declared, relisted)):
        lost, counts = np.zeros_like(kept), {}
        for name in names:
            if (missing := source[name].missing & kept).any():
                counts[name] = int(missing.sum())
                lost |= missing
        kept = kept & ~lost
        losses.append(Loss("missing" if reason == "missing" else "levels", int(lost.sum()), counts))
        if not kept.any():
            raise _nothing_left(counts, offered, plan)
    return kept


def _nothing_left(counts: Mapping[str, int], offered: int, plan: DataPlan) -> InputError:
    worst = sorted(counts, key=lambda name: -counts[name])[:3]
    gaps = ", ".join(f'"{name}" in {counts[name]:,}' for name in worst)
    candidate = next((c for c in plan.candidates if worst[0] in c.formula.columns), plan.candidates[0])
    swept_in = worst[0] in candidate.formula.predictors and worst[0] not in names_in(candidate.formula.node)
    example = f": {candidate.formula.text} - {' - '.join(map(quote_name, worst))}" if swept_in else "."
    return InputError(
        f"none of the {offered:,} rows is complete: a value is missing for {gaps}. "
        f"Fill in the values, or leave the emptiest columns out{example}",
        candidate.key,
    )


def _check(table: Table, plan: DataPlan) -> None:
    faults = list(guards.level_faults(table, plan))
    for candidate in () if faults else plan.candidates:
        with collecting(faults, candidate.key):
            check_finite(candidate.formula, table)
    if faults:
        raise InputError(dict.fromkeys(faults))


def _variable(name: str, column: Column, spellings: Sequence[str], plan: DataPlan) -> Variable:
    in_use = LOGICAL_LEVELS if column.kind == "logical" else column.levels
    if name not in plan.variables:
        return Variable(name, column.kind, column.label or name, None, in_use)
    variable = plan.variables[name][1]
    label, labels = variable.label or column.label or name, levels.labels_of(column, variable)
    respelt = set(spellings) - set(variable.levels or spellings)
    merged = bool((levels.places(respelt, in_use) >= 0).any())
    return Variable(name, column.kind, label, variable.unit, in_use, labels, merged)
