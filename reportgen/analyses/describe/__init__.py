"""Descriptive statistics: a journal's Table 1, cross-tables and correlations."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.analyses.describe import r_code, tables
from reportgen.analyses.describe.statistics import run
from reportgen.analyses.kind import AnalysisKind
from reportgen.data.plan import Needs
from reportgen.errors import Fault, InputError, Key, collecting
from reportgen.formula import column_or_name, find_column
from reportgen.spec.keys import Spec

_MOST_COLUMNS = 200


def needs(spec: Spec, columns: Sequence[str], index: Sequence[str]) -> Needs:
    keys = spec.describe
    assert keys is not None
    faults: list[Fault] = []

    def found(names: Sequence[str | None], key: Key) -> list[str]:
        known = []
        for name in filter(None, names):
            with collecting(faults, ("describe", *key)):
                known.append(find_column(name, columns))
        return known

    roles = [*found([keys.by], ("by",)), *found([keys.weights], ("weights",))]
    labels = [column_or_name(name, columns) for name in (spec.data.id, spec.batch and spec.batch.by) if name]
    described = found(keys.columns, ("columns",)) or [c for c in columns if c not in (*roles, *index, *labels)]
    for name in sorted(set(found(keys.skewed, ("skewed",))) - set(described)):
        faults.append(Fault(f'"{name}" is not among the columns described. Add it there.', ("describe", "skewed")))
    if keys.compare and not keys.by:
        faults.append(Fault('needs groups to compare. Name their column under "by".', ("describe", "compare")))
    if "p_values" in keys.compare and keys.weights:
        problem = "p-values would need the survey's design, which weights do not give. Use `standardized`."
        faults.append(Fault(problem, ("describe", "compare")))
    if keys.weights and (keys.estimates or keys.bootstrap):
        faults.append(Fault('cannot stand beside "estimates" or "bootstrap". Keep one.', ("describe", "weights")))
    if not 0 < len(described) <= _MOST_COLUMNS:
        problem = f'has {len(described):,} columns to describe. List 1 to {_MOST_COLUMNS} under "columns".'
        faults.append(Fault(problem, ("describe",)))
    if faults:
        raise InputError(faults)
    return Needs(tuple(dict.fromkeys([*described, *roles])), complete="none")


KIND = AnalysisKind(needs, run, tables.chapter, r_code.write)
