"""What may and may not decide the winner."""

import json

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.metrics.targets import BinaryTarget
from reportgen.resampling.partition import partition
from reportgen.results.analysis import Results, Run
from reportgen.results.store import to_json
from reportgen.spec.keys import Evaluation
from reportgen.table import Column, Table

SWEEP = {"curve": {"formula": "y ~ poly(x, degree)", "sweep": {"degree": "1..6"}}}


def curved(seed, n=120):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 5, n)
    return {"x": x, "y": 20 + (x - 3) ** 2 + rng.normal(0, 0.6, n), "g": rng.choice(["a", "b", "c"], n)}


def stored_apart_from_test(analysis):
    stored = json.loads(to_json(Results(Run(None, {}, None), {"": analysis})))
    return stored["comparison"], [(m["coefficients"], m["metrics"] | {"test": None}) for m in stored["models"]]


def parts_of(n, candidates=1, columns=None, **settings):
    columns = {name: Column("number", values.astype(float)) for name, values in (columns or {}).items()}
    return partition(Evaluation(**settings), Table(columns, np.arange(1, n + 1)), candidates)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("split", [{"train": 0.5, "validation": 0.25, "test": 0.25}, {"train": 0.7, "test": 0.3}])
def test_test_rows_change_neither_the_selection_nor_any_other_score(analyse, seed, split):
    models = SWEEP | {"spline": "log(y) ~ ns(x, 3) + g", "centred": "y ~ I((x - mean(x))^2)"}
    settings = {"seed": seed, "split": split, "cross_validation": {"folds": 4}}
    data = curved(seed)
    test = parts_of(120, **settings).sets == 2
    changed = {"x": np.where(test, 3 * data["x"], data["x"]), "y": np.where(test, 500 - data["y"], data["y"])}
    changed["g"] = np.where(test & (data["g"] == "a"), "_first", data["g"])
    before, after = (analyse({"models": models, "evaluation": settings}, **rows) for rows in (data, changed))

    assert after.selected == before.selected
    assert stored_apart_from_test(after) == stored_apart_from_test(before)
    assert [model.name for model in before.models if model.metrics.test] == [before.selected]
    assert after.winner.metrics.test.rmse > 10 * before.winner.metrics.test.rmse


def test_units_change_neither_the_winner_nor_the_ties(analyse):
    data = curved(1)
    small, large = (analyse({"models": SWEEP}, x=data["x"], y=data["y"] * unit) for unit in (1e-9, 1e12))
    assert small.selected == large.selected
    assert [s.tied for s in small.comparison.standings] == [s.tied for s in large.comparison.standings]
    assert small.performance.gain.relative_gini == pytest.approx(large.performance.gain.relative_gini)


@pytest.mark.parametrize(
    "held_out",
    [
        {"cross_validation": {"folds": 5}},
        {"cross_validation": {"folds": "loo"}},
        {"split": {"train": 0.5, "validation": 0.5}},
    ],
)
@pytest.mark.parametrize("metric", ["rmse", "r_squared"])
def test_one_se_takes_the_simplest_model_within_the_limit(analyse, held_out, metric):
    evaluation = held_out | {"select": {"rule": "one_se", "metric": metric}}
    analysis = analyse({"models": SWEEP, "evaluation": evaluation}, **curved(4, 200))
    assert analysis.selected == "curve (degree 2)"
    assert 0 < analysis.comparison.std_error < 0.1


def test_models_with_the_same_fit_go_to_the_first(analyse):
    models = {"raw": "y ~ x + I(x^2)", "orthogonal": "y ~ poly(x, 2)"}
    for names in (list(models), list(models)[::-1]):
        assert analyse({"models": {name: models[name] for name in names}}, **curved(2)).selected == names[0]


def test_a_named_model_is_refitted_and_both_fits_are_examined(analyse):
    evaluation = {"split": {"train": 0.75, "test": 0.25}, "select": {"model": "curve (degree 1)"}, "refit": True}
    analysis = analyse({"models": SWEEP, "evaluation": evaluation}, **curved(3))
    assert analysis.selected == "curve (degree 1)" != analysis.comparison.best
    assert (analysis.winner.fit.n, analysis.refit.fit.n, analysis.performance.scores.n) == (90, 120, 30)
    assert all(model.anova and model.diagnostics for model in (analysis.winner, analysis.refit))


def test_a_row_that_one_candidate_cannot_predict_is_scored_for_none(analyse):
    data = curved(5)
    data["g"][7], data["y"][7] = "z", 1000
    analysis = analyse({"models": {"plain": "y ~ x", "grouped": "y ~ x + g"}}, **data)
    assert [(model.metrics.cv.n, model.metrics.cv.unpredicted) for model in analysis.models] == [(119, 1)] * 2
    assert analysis.finding("unseen_levels").facts["held_out"] == 1


def test_the_baseline_never_sees_the_rows_that_it_predicts(analyse):
    data = curved(6)
    for design in ({"cross_validation": {"folds": "loo"}}, {"cross_validation": {"folds": 3}, "time": "x"}):
        performance = analyse({"models": {"mean": "y ~ 1"}, "evaluation": design}, **data).performance
        assert performance.baseline.rmse == pytest.approx(performance.scores.rmse)


def test_a_linear_and_a_logistic_model_compare_by_brier_score(analyse):
    data = curved(7)
    models = {"linear": "y ~ x", "logistic": {"formula": "y ~ poly(x, 2)", "family": "binomial"}}
    analysis = analyse({"models": models}, x=data["x"], y=(data["y"] > 21) * 1)
    assert (analysis.plan.metric, analysis.selected) == ("brier", "logistic")


def test_a_left_side_that_cannot_be_undone_is_scored_as_it_stands(analyse):
    data = curved(8)
    analysis = analyse({"models": {"plain": "y / x ~ g", "logged": "log(y / x) ~ x"}}, **data)
    assert (analysis.plan.scale, analysis.selected) == ("y/x", "logged")
    assert analysis.performance.scores.sd == pytest.approx(np.std(data["y"] / data["x"], ddof=1))


def test_default_folds_shrink_on_tiny_data_and_give_way_to_a_validation_set():
    assert parts_of(50, 2).folds[0].labels.max() == 9
    assert sorted(parts_of(6, 2).folds[0].labels) == list(range(6))
    assert not parts_of(50, 1).folds
    assert not parts_of(50, 2, split={"train": 0.5, "validation": 0.5}).folds


def test_large_data_is_shuffled_by_the_fast_sampler_to_the_same_sizes():
    one, again = (parts_of(100_001, 2, split={"train": 0.7, "test": 0.3}) for _ in range(2))
    assert (one.sampler, len(one.train)) == ("fast", 70_000)
    assert np.array_equal(one.sets, again.sets)
    assert set(np.bincount(one.folds[0].labels)) == {7_000}


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_strata_stay_in_proportion(seed):
    site = np.random.default_rng(seed).permutation(np.repeat(np.arange(40), 5))
    columns = {"site": site, "rare": site < 10}
    split = {"train": 0.5, "test": 0.5}
    parts = parts_of(
        200, 2, columns, seed=seed, group="site", stratify="rare", split=split, cross_validation={"folds": 5}
    )
    train, labels = parts.train, parts.folds[0].labels
    assert not set(train["site"].values) & set(parts.tables["test"]["site"].values)
    assert len(set(zip(train["site"].values, labels, strict=True))) == 20
    assert np.bincount(labels, train["rare"].values).tolist() == [5] * 5


@pytest.mark.parametrize(
    ("models", "evaluation", "message"),
    [
        (SWEEP, {"cross_validation": {"folds": 121}}, "121 folds are more than the 120 training rows"),
        (SWEEP, {"split": {"train": 0.999, "validation": 0.0005, "test": 0.0005}}, "leaves the validation set empty"),
        (SWEEP, {"split": {"column": "g"}}, 'holds "a", but a split column'),
        (SWEEP, {"select": {"model": "curve"}}, r'such as "curve \(degree 1\)"'),
        (SWEEP, {"select": {"metric": "auc"}}, "auc needs a yes/no response"),
        (SWEEP, {"time": "g"}, "has no order in time"),
        (SWEEP, {"time": "x", "group": "g"}, "group"),
        (SWEEP, {"group": "g", "stratify": "x"}, "varies within a group"),
        (SWEEP, {"group": "g", "cross_validation": {"folds": 4}}, "more than the 3 training groups"),
        (SWEEP, {"group": "g", "cross_validation": {"column": "x"}}, "one group on both sides"),
        ({"a": "y ~ x", "b": "y / x ~ g"}, {}, "cannot be compared"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_with_its_place(analyse, models, evaluation, message):
    with pytest.raises(InputError, match=message) as refusal:
        analyse({"models": models, "evaluation": evaluation}, **curved(0))
    assert refusal.value.faults[0].key


def test_the_relative_gini_ignores_a_shift_and_is_one_for_a_perfect_order(analyse):
    data, spec = curved(9), {"models": {"m": "y ~ poly(x, 2)"}}
    above, across = (analyse(spec, x=data["x"], y=data["y"] - shift).performance.gain for shift in (0, 21))
    assert across.floor < 0 == above.floor
    assert across.relative_gini == pytest.approx(above.relative_gini)
    assert analyse(spec, x=data["x"], y=np.exp(data["x"] / 9)).performance.gain.relative_gini == pytest.approx(1)


def test_the_gap_in_auc_has_the_standard_error_of_the_jackknife():
    rng = np.random.default_rng(0)
    y = (rng.random(300) < 0.3) * 1.0
    outcome = BinaryTarget(y, None, 0.5)
    good, poor = 1 / (1 + np.exp(-np.outer([2, 1], y) - rng.normal(size=(2, 300))))
    others = [np.delete(np.arange(300), row) for row in range(300)]
    gaps = [outcome.take(rows).score(good[rows]).auc - outcome.take(rows).score(poor[rows]).auc for rows in others]
    differences = outcome.losses("auc", poor) - outcome.losses("auc", good)
    assert differences.mean() == pytest.approx(outcome.score(good).auc - outcome.score(poor).auc)
    assert differences.std() / 300**0.5 == pytest.approx(np.std(gaps) * 299**0.5, rel=0.02)
