"""The rows of an analysis: derive, filter, apply `variables`, and drop what is incomplete."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.candidates import Candidate, predictors_of
from reportgen.data import guards, levels, rows
from reportgen.data.monitored import Monitored, rows_by_day, set_aside
from reportgen.data.new_rows import like_training, prepare_new_rows, read_new_rows
from reportgen.data.plan import AGE, ID, WINDOW, DataPlan, needs_of_formulas
from reportgen.data.row_index import RowIndex
from reportgen.data.sources import Sources
from reportgen.data.stored_terms import stored_terms
from reportgen.data.totals import refuse_subtotals
from reportgen.errors import Fault, InputError, Key, blame, collecting
from reportgen.formula import Expression, Ordered, check_finite, column_or_name, names_in, parse, quote_name
from reportgen.results.data import DataSummary, Exclusion, Loss, Variable
from reportgen.results.reading import Reading
from reportgen.spec.job import Job
from reportgen.spec.keys import Source, Spec
from reportgen.table import LOGICAL_LEVELS, Column, Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Dataset:
    table: Table  # the rows used, and only the levels that they use
    candidates: tuple[Candidate, ...]
    summary: DataSummary
    spare: Table  # for the same rows, unused columns whose values repeat
    new: Table | None = None
    id: str | None = None
    each: Mapping[str, Dataset] = field(default_factory=dict)  # by candidate, where each has its own complete rows
    further: Table | None = None  # for the same rows, the columns of subgroups and sensitivity analyses
    eligible: Table | None = None  # for imputation: the same columns, with the rows that were lost to gaps
    index: RowIndex | None = None  # where the rows are a DataFrame's
    new_index: RowIndex | None = None
    monitored: Monitored | None = None  # its recent rows are `new`
    days: Floats | None = None  # of the rows used, where the newest are monitored
    # Further rows for one candidate to predict, derived and coded as these were.
    code_frame: Callable[[pd.DataFrame, Candidate], Table] | None = None

    def definitions(self, spec: Spec) -> dict[str, str]:
        """The expression of each column that is made from others, in the file or by the spec.

        A stored product that is the focus stands for itself, as in a difference in differences.
        """
        focus = spec.report.focus and column_or_name(spec.report.focus, self.table.columns)
        stored = dict(self._stored_terms)
        if focus in stored and len(names_in(parse(stored[focus]))) > 1:
            del stored[focus]
        return {**stored, **spec.data.derive}

    def row_name(self, table: Table, position: int) -> str:
        """Of a row of `table`, which holds some of these rows."""
        if not self.id and self.index and not self.index.default:
            return self.index.name(table.rows[position])
        return table[self.id].text(position) if self.id else str(table.rows[position])

    @cached_property
    def _stored_terms(self) -> dict[str, str]:
        return stored_terms(self.table, [name for name in predictors_of(self.candidates) if name in self.table])


def prepare(job: Job, sources: Sources) -> Dataset:
    plan = sources.plan
    table, learnt = rows.derive(sources.table, plan.derivations)
    table = _retyped(table, plan)
    kept, losses = _chosen_rows(job, plan, table)
    kept, exclusions = rows.exclude(table, kept, plan.exclusions)
    losses.append(Loss("exclude", sum(exclusion.rows for exclusion in exclusions)))
    monitored = None
    if job.spec.monitor:
        monitored, aside = set_aside(table, kept, plan, job.spec.monitor.days, job.as_of)
        kept, losses = monitored.earlier, [*losses, *aside]
    declared = _declared(table, kept, plan)
    chosen = _Chosen(job, sources, table, declared, kept, tuple(losses), learnt, exclusions, monitored)
    if plan.needs.complete != "each":
        return chosen.dataset(plan)
    faults: list[Fault] = []
    each: dict[str, Dataset] = {}
    for candidate in plan.candidates:
        with collecting(faults):
            each[candidate.name] = chosen.dataset(replace(plan, needs=needs_of_formulas([candidate])))
    if faults:
        raise InputError(dict.fromkeys(faults))
    return replace(chosen.in_any(plan, each.values()), each=each)


@dataclass(frozen=True, eq=False)
class _Chosen:
    """The rows that pass the filter and the window, before the incomplete ones go."""

    job: Job
    sources: Sources
    table: Table
    declared: Table  # with `variables` applied
    kept: Bools
    losses: tuple[Loss, ...]
    learnt: Mapping[Key, Expression]
    exclusions: tuple[Exclusion, ...]
    monitored: Monitored | None

    def dataset(self, plan: DataPlan) -> Dataset:
        kept, losses = self.kept, list(self.losses)
        if plan.needs.complete == "all":
            kept = _complete_rows(self.table, self.declared, kept, plan, losses)
        from_sheet = self.sources.reading.header_row is not None  # or from a text file
        reshaped = self.sources.stacked or self.sources.reshaped.aggregated
        if from_sheet and self.job.spec.data.footer_rows != 0 and not reshaped:
            refuse_subtotals(self.table, plan.modelled, kept)
        dataset = self._of_rows(plan, kept, losses)
        _check(dataset.table, plan)
        if any(candidate.options.impute for candidate in plan.candidates):
            unlisted = [self.declared[name].missing & ~self.table[name].missing for name in plan.required]
            eligible = self.declared.select(plan.required).take(self.kept & ~np.any(unlisted, axis=0))
            dataset = replace(dataset, eligible=eligible)
        if monitored := self.monitored:
            recent = self.table.take(monitored.recent)
            recent = Table(dict(like_training(levels.without_unused_levels(recent), plan, dataset.table)), recent.rows)
            dataset = replace(dataset, monitored=monitored, days=monitored.days[kept])
            return replace(dataset, new=recent if len(recent) else None, new_index=dataset.index)
        if self.sources.new_rows is None:
            return dataset
        return replace(dataset, new=prepare_new_rows(self.job, self.sources.new_rows, plan, self.learnt, dataset.table))

    def in_any(self, plan: DataPlan, datasets: Iterable[Dataset]) -> Dataset:
        kept = np.logical_or.reduce([np.isin(self.table.rows, dataset.table.rows) for dataset in datasets])
        lost = self.kept & ~kept
        counts = {name: count for name in plan.required if (count := int((self.declared[name].missing & lost).sum()))}
        return self._of_rows(plan, kept, [*self.losses, Loss("missing", int(lost.sum()), counts)])

    def _of_rows(self, plan: DataPlan, kept: Bools, losses: Sequence[Loss]) -> Dataset:
        sources, identifier = self.sources, plan.roles.get(ID)
        table = self.declared.select(dict.fromkeys([*plan.required, *filter(None, [identifier])]))
        used, spare = (levels.without_unused_levels(t if kept.all() else t.take(kept)) for t in (table, sources.spare))
        further = self.declared.select(name for name in plan.further if name not in plan.modelled).take(kept)
        further = levels.without_unused_levels(further)
        usable = kept
        if self.monitored:
            gaps = np.logical_or.reduce([self.declared[name].missing for name in plan.required])
            usable = kept | (self.monitored.recent & ~gaps)
        summary = DataSummary(
            source=sources.source,
            sha256=sources.sha256,
            reading=sources.reading,
            rows_read=len(sources.table),
            rows_used=len(used),
            losses=tuple(loss for loss in losses if loss.rows),
            response=plan.modelled[0],
            variables=self._variables(used.select(plan.modelled), plan),
            newest=_newest(self.table, usable, plan),
            rows_by_day=rows_by_day(self.table, usable, plan),
            stacked=sources.stacked,
            reshaped=sources.reshaped,
            exclusions=self.exclusions,
            further=self._variables(further, plan),
            new_reading=sources.new_rows.reading if sources.new_rows else None,
            required=tuple(plan.required),
            names_used=_names_used(self.table, sources),
        )
        dataset = Dataset(used, plan.candidates, summary, spare, id=identifier, further=further, index=sources.index)
        code = partial(_code_frame, self.job, plan, sources.reading, self.learnt, used)
        return replace(dataset, new_index=sources.new_rows.index if sources.new_rows else None, code_frame=code)

    def _variables(self, used: Table, plan: DataPlan) -> tuple[Variable, ...]:
        reading = self.sources.reading
        return tuple(_variable(name, used[name], self.table[name].levels, plan, reading) for name in used.columns)


def _code_frame(
    job: Job,
    plan: DataPlan,
    reading: Reading,
    learnt: Mapping[Key, Expression],
    training: Table,
    frame: pd.DataFrame,
    candidate: Candidate,
) -> Table:
    job = replace(job, spec=job.spec.model_copy(update={"predict": Source()}), new_frames={job.name: frame})
    plan = replace(plan, needs=needs_of_formulas([candidate]))
    return prepare_new_rows(job, read_new_rows(job, plan, reading), plan, learnt, training)


def _names_used(table: Table, sources: Sources) -> frozenset[str]:
    read = {*table.columns, *sources.reading.kinds}
    names = {*table.columns, *(str(key[-1]) for name, (key, _) in sources.plan.variables.items() if name in read)}
    if new := sources.new_rows:
        names.update(new.reading.kinds, (step.name for step in new.derivations))
    return frozenset(names)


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
    kept, unknown = rows.filtered(table, plan.filter)
    passed = int(kept.sum())
    losses = [Loss("filter", len(table) - passed, unknown=unknown)]
    if window := job.spec.data.window:
        days = rows.days_of(table, plan.roles[WINDOW], WINDOW)
        inside = kept & rows.in_window(days, window.days, job.as_of)
        if not inside.any():
            found = rows.dates_found(days[kept])
            problem = f"no row lies in the {window.days:,}-day window that ends on {job.as_of}. {found}."
            raise InputError(f"{problem} Widen the window, or set the run date with --as-of.", WINDOW[:2])
        kept = inside
        losses.append(Loss("window", passed - int(kept.sum())))
    return kept, losses


def _newest(table: Table, kept: Bools, plan: DataPlan) -> date | None:
    """Among the rows that are used: a feed whose fresh rows are all incomplete is as stale as one with none."""
    if AGE not in plan.roles:
        return None
    weights = [candidate.weights for candidate in plan.candidates]
    if weights and None not in weights:
        kept = kept & np.logical_or.reduce([table[name].values > 0 for name in weights if name])
    span = rows.date_range(rows.days_of(table, plan.roles[AGE], AGE)[kept])
    return span[1] if span else None


def _declared(table: Table, kept: Bools, plan: DataPlan) -> Table:
    faults: list[Fault] = []
    for name, (key, variable) in plan.variables.items():
        if name in table and name in (*plan.required, *plan.further, plan.roles.get(ID)):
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
    problem = f"none of the {offered:,} rows is complete: a value is missing for {gaps}."
    if not plan.candidates:
        return InputError(problem, ("data",))
    candidate = next((c for c in plan.candidates if worst[0] in c.formula.columns), plan.candidates[0])
    swept_in = worst[0] in candidate.formula.predictors and worst[0] not in names_in(candidate.formula.node)
    example = f": {candidate.formula.text} - {' - '.join(map(quote_name, worst))}" if swept_in else "."
    return InputError(f"{problem} Fill in the values, or leave the emptiest columns out{example}", candidate.key)


def _check(table: Table, plan: DataPlan) -> None:
    faults = list(guards.level_faults(table, plan))
    for candidate in () if faults else plan.candidates:
        with collecting(faults, candidate.key):
            check_finite(candidate.formula, table)
    if faults:
        raise InputError(dict.fromkeys(faults))


def _variable(name: str, column: Column, spellings: Sequence[str], plan: DataPlan, reading: Reading) -> Variable:
    in_use = LOGICAL_LEVELS if column.kind == "logical" else column.levels
    known = column.values[~column.missing]
    with np.errstate(all="ignore"):
        mean = float(known.sum(dtype=float) / len(known)) + column.coded
    ordered = isinstance(column, Ordered)
    as_read = column.kind == "number" and all(step.name != name for step in plan.derivations)
    unit = reading.symbols.get(name, reading.date_formats.get(name, "")) if as_read else ""
    if name not in plan.variables:
        return Variable(name, column.kind, column.label or name, unit or None, in_use, ordered=ordered, mean=mean)
    variable = plan.variables[name][1]
    # What the spec strips may be a flag as well as a unit.
    unit = unit.removesuffix(" ".join(variable.strip)).strip()
    label, labels = variable.label or column.label or name, levels.labels_of(column, variable)
    respelt = set(spellings) - set(variable.levels or spellings)
    merged = bool((levels.places(respelt, in_use) >= 0).any())
    return Variable(name, column.kind, label, variable.unit or unit or None, in_use, labels, merged, ordered, mean)
