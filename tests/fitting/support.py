"""Fits made straight from arrays, without a spec or a file."""

import numpy as np

from reportgen.candidates import expand_candidates
from reportgen.fitting import fit
from reportgen.formula import sort_levels
from reportgen.spec.model import Model, Source, Spec
from reportgen.table import Column, Table


def column_of(values):
    values = np.asarray(values)
    if values.dtype.kind == "U":
        levels = sort_levels(set(values.tolist()))
        return Column("text", np.array([levels.index(value) for value in values], dtype=np.int32), tuple(levels))
    return Column("logical" if values.dtype.kind == "b" else "number", values.astype(float))


def table_of(**columns):
    made = {name: column_of(values) for name, values in columns.items()}
    return Table(made, np.arange(1, len(next(iter(made.values()))) + 1))


def candidates_of(table, *formulas, **options):
    models = {f"m{number}": Model(formula=formula, **options) for number, formula in enumerate(formulas)}
    return expand_candidates(Spec(data=Source(path="unused.csv"), models=models), list(table.columns))


def fitted(table, formula, **options):
    return fit(candidates_of(table, formula, **options)[0], table)
