"""Fits made straight from arrays, without a spec or a file."""

import json
from pathlib import Path

import numpy as np
import pytest

from reportgen.candidates import expand_candidates
from reportgen.formula import sort_levels
from reportgen.models.glm import fit, fit_all
from reportgen.models.glm.kind import KIND
from reportgen.spec.keys import Model, Source, Spec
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


EXPECTED = json.loads(Path(__file__).with_name("expected.json").read_text(encoding="utf-8"))
DATA = {name: np.array(values) for name, values in EXPECTED["data"].items()}
TABLE = table_of(**DATA)


def cases(group):
    """Run a test on each of R's cases in one group of expected.json."""
    return pytest.mark.parametrize("case", EXPECTED[group], ids=lambda case: f"{case['formula']} {case['options']}")


def fit_case(case, formula=None):
    return fitted(TABLE.take(slice(case["rows"])), formula or case["formula"], **dict(case["options"]))


def close(got, want, rtol=1e-6, atol=0.0):
    np.testing.assert_allclose(np.array(got, dtype=float), np.array(want, dtype=float), rtol=rtol, atol=atol)


def cross_validate(candidates, table, folds, fits=None):
    fits = fits or fit_all(candidates, table, folds)
    KIND.limit_refits(fits, folds, 1)
    return KIND.cross_validate(fits, folds)
