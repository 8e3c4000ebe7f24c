"""Each finding fires on data built to fail, and seldom on clean data."""

import numpy as np
import pytest

RUNS = 20
HOLD_OUT = {"split": {"train": 0.7, "test": 0.3}}
FOLDS = {"cross_validation": {"folds": 5}}


def sweep(values):
    return {"curve": {"formula": "y ~ poly(x0, degree)", "sweep": {"degree": values}}}


def rate(analyse, code, spec, signal, n=80, predictors=3):
    """The share of seeded data sets in which the finding is made."""
    fired = 0
    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-2, 2, (predictors, n))
        columns = {f"x{number}": values for number, values in enumerate(x)}
        fired += analyse(spec, y=signal(x[0]) + rng.normal(size=n), **columns).finding(code) is not None
    return fired / RUNS


@pytest.mark.parametrize("evaluation", [HOLD_OUT, FOLDS, {}])
def test_overfitting(analyse, evaluation):
    spec = {"models": {"all": "y ~ ."}, "evaluation": evaluation}
    assert rate(analyse, "overfitting", spec, lambda x: x, n=36, predictors=18) >= 0.8
    assert rate(analyse, "overfitting", spec, lambda x: x) <= 0.1


@pytest.mark.parametrize("evaluation", [HOLD_OUT, FOLDS, {}])
def test_no_better_than_mean(analyse, evaluation):
    spec = {"models": {"all": "y ~ ."}, "evaluation": evaluation}
    assert rate(analyse, "no_better_than_mean", spec, lambda x: 0 * x) >= 0.8
    assert rate(analyse, "no_better_than_mean", spec, lambda x: x) <= 0.1


def test_near_tie(analyse):
    assert rate(analyse, "near_tie", {"models": sweep([1, 2, 3]), "evaluation": FOLDS}, lambda x: x**2) >= 0.8
    assert rate(analyse, "near_tie", {"models": sweep([1, 2]), "evaluation": FOLDS}, lambda x: x**2) <= 0.1


def test_sweep_edge(analyse):
    assert rate(analyse, "sweep_edge", {"models": sweep("1..3"), "evaluation": FOLDS}, lambda x: np.sin(2 * x)) >= 0.8
    assert rate(analyse, "sweep_edge", {"models": sweep("1..6"), "evaluation": FOLDS}, lambda x: x**2) <= 0.1


def test_degree_one_is_no_edge_but_the_start_of_a_higher_range_is(analyse):
    x = np.linspace(0, 1, 40)
    y = x + np.resize([0.1, -0.1], 40)
    loo = {"cross_validation": {"folds": "loo"}}
    assert analyse({"models": sweep("1..4"), "evaluation": loo}, x0=x, y=y).finding("sweep_edge") is None
    edge = analyse({"models": sweep("2..4"), "evaluation": loo}, x0=x, y=y).finding("sweep_edge")
    assert (edge.facts["value"], edge.facts["largest"]) == (2, False)


def test_extrapolation(analyse):
    inside, outside = ({"models": {"m": "y ~ x0"}, "predict": {"columns": {"x0": [0, x]}}} for x in (1.5, 2.5))
    assert rate(analyse, "extrapolation", outside, lambda x: x) == 1
    assert rate(analyse, "extrapolation", inside, lambda x: x) <= 0.1


def test_unseen_levels(analyse):
    many, few = ({"models": {"m": f"y ~ factor(round({by} * x0))"}, "evaluation": FOLDS} for by in (10, 1))
    assert rate(analyse, "unseen_levels", many, lambda x: x) >= 0.8
    assert rate(analyse, "unseen_levels", few, lambda x: x) <= 0.1
