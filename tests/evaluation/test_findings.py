"""Each finding fires on data built to fail, and seldom on clean data."""

from unittest.mock import ANY

import numpy as np
import pytest

from reportgen.analyses.regression.findings import findings_of
from reportgen.analyses.regression.performance import measure
from reportgen.analyses.regression.selection import select_model
from reportgen.candidates import expand_candidates
from reportgen.models.glm import summarize
from reportgen.resampling.partition import partition
from reportgen.spec.load import load
from reportgen.table import Column, Table

RUNS = 30
HOLD_OUT = {"split": {"train": 0.7, "test": 0.3}}
FOLDS = {"cross_validation": {"folds": 5}}


def sweep(values):
    return {"curve": {"formula": "y ~ poly(x0, degree)", "sweep": {"degree": values}}}


def rate(code, spec, signal, n=80, predictors=3):
    """The share of seeded data sets in which the finding is made. Only the evaluation runs, for speed."""
    spec, names = load({"data": "unused.csv", **spec}).spec, ["y", *(f"x{number}" for number in range(predictors))]
    candidates, fired = expand_candidates(spec, names), 0
    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-2, 2, (predictors, n))
        columns = zip(names, [signal(x[0]) + rng.normal(size=n), *x], strict=True)
        table = Table({name: Column("number", values) for name, values in columns}, np.arange(1, n + 1))
        selection = select_model(candidates, partition(spec.evaluation, table, len(candidates)), spec.evaluation, table)
        model = summarize(selection.winner, 0.95, profile=False)
        findings = findings_of(selection, model, measure(selection.winner, model, selection.sets, 0.95), None)
        fired += code in [finding.code for finding in findings]
    return fired / RUNS


@pytest.mark.parametrize("evaluation", [HOLD_OUT, FOLDS, {}])
def test_overfitting(evaluation):
    spec = {"models": {"all": "y ~ ."}, "evaluation": evaluation}
    assert rate("overfitting", spec, lambda x: x, n=36, predictors=18) >= 0.8
    assert rate("overfitting", spec, lambda x: x, n=40) <= 0.1


@pytest.mark.parametrize("evaluation", [HOLD_OUT, FOLDS, {}])
def test_no_better_than_mean(evaluation):
    spec = {"models": {"all": "y ~ ."}, "evaluation": evaluation}
    assert rate("no_better_than_mean", spec, lambda x: 0 * x) >= 0.8
    assert rate("no_better_than_mean", spec, lambda x: x) <= 0.1


def test_near_tie():
    assert rate("near_tie", {"models": sweep([1, 2, 3]), "evaluation": FOLDS}, lambda x: x**2, n=400) >= 0.8
    assert rate("near_tie", {"models": sweep([1, 2]), "evaluation": FOLDS}, lambda x: x**2) <= 0.1


def test_sweep_edge():
    assert rate("sweep_edge", {"models": sweep("1..3"), "evaluation": FOLDS}, lambda x: np.sin(2 * x)) >= 0.8
    assert rate("sweep_edge", {"models": sweep("1..6"), "evaluation": FOLDS}, lambda x: x**2) <= 0.1


def test_degree_one_is_no_edge_but_the_start_of_a_higher_range_is(analyse):
    x = np.linspace(0, 1, 40)
    y = x + np.resize([0.1, -0.1], 40)
    loo = {"cross_validation": {"folds": "loo"}}
    assert analyse({"models": sweep("1..4"), "evaluation": loo}, x0=x, y=y).finding("sweep_edge") is None
    edge = analyse({"models": sweep("2..4"), "evaluation": loo}, x0=x, y=y).finding("sweep_edge")
    assert (edge.facts["value"], edge.facts["largest"]) == (2, False)


@pytest.mark.parametrize("seed", range(3))
def test_extrapolation_counts_the_new_rows_beyond_the_fitted_ones(analyse, seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 30))
    inside = [x.min(), 0, x.max()]
    specs = (
        {"models": {"m": "y ~ x"}, "predict": {"columns": {"x": [*map(float, inside), *more]}}}
        for more in ([], [-9, 9])
    )
    clean, beyond = (analyse(spec, x=x, y=y).finding("extrapolation") for spec in specs)
    first = {"row": 4, "name": None, "column": "x", "value": -9.0, "low": ANY, "high": ANY}
    assert (clean, beyond.facts) == (None, {"rows": 2, "total": 5, "id": None, "first": first})


def test_unseen_levels():
    many, few = ({"models": {"m": f"y ~ factor(round({by} * x0))"}, "evaluation": FOLDS} for by in (10, 1))
    assert rate("unseen_levels", many, lambda x: x) >= 0.8
    assert rate("unseen_levels", few, lambda x: x) <= 0.1


def test_idle_arithmetic(analyse, report_text):
    columns = {"x": [1, 2, 3, 4, 5, 6, 7], "z": [2, 7, 1, 8, 2, 8, 3], "y": [3, 1, 4, 1, 5, 9, 2]}
    parts = {"x + x^2": "x^2", "z + 1/x": "1/x", "log(x)^2 - 1": "log(x)^2", "(x + z)^2": None, "x + I(x^2)": None}
    for right, part in parts.items():
        finding = analyse({"models": {"m": f"y ~ {right}"}}, **columns).finding("idle_arithmetic")
        assert (finding and finding.facts["part"]) == part
    assert "x^2 is not arithmetic" in report_text({"models": {"m": "y ~ x + x^2"}}, **columns)
