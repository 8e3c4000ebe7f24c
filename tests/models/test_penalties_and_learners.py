"""Penalties, stepwise searches and learners."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError

R = json.loads(Path(__file__).with_name("selection.json").read_text())
ROWS = R["rows"]
THREE_FOLDS = {"cross_validation": 3}


def spec(formula, evaluation=None, **keys):
    return {"models": {"formula": formula, **keys}, "evaluation": evaluation}


@pytest.mark.parametrize("case", R["penalized"], ids=lambda case: case["formula"])
def test_a_tuned_penalty_is_cv_glmnets(analyse, case):
    keys = {"family": case["family"], "weights": case["weights"], "penalty": {"alpha": case["alpha"]}}
    model = analyse(spec(case["formula"], **keys), **ROWS).reported
    assert (model.tuning.best, model.tuning.one_se) == pytest.approx((case["best"], case["one_se"]))
    assert model.tuning.errors == pytest.approx(case["errors"], rel=2e-3)
    assert [row.estimate for row in model.coefficients] == pytest.approx(case["estimate"], rel=1e-5)


@pytest.mark.parametrize("case", R["stepwise"], ids=lambda case: case["formula"])
def test_a_search_is_steps_in_every_fold(analyse, case):
    keys = {"family": case["family"], "stepwise": case["direction"]}
    model = analyse(spec(case["formula"], THREE_FOLDS, **keys), **ROWS).winner
    assert {row.term: row.estimate for row in model.coefficients} == pytest.approx(case["estimate"])
    assert [step.aic for step in model.steps] == pytest.approx(case["aic"])
    assert model.metrics.cv.rmse == pytest.approx(case["rmse"])


@pytest.mark.parametrize(
    ("keys", "width"),
    [({"penalty": "lasso"}, 20), ({"penalty": "ridge"}, 60), ({"stepwise": "both"}, 14), ({"learner": "pls"}, 60)],
    ids=str,
)
def test_noise_is_not_predicted(analyse, keys, width):
    scores = []
    for seed in range(3):
        noise = np.random.default_rng(seed).normal(size=(1 + width, 45))
        columns = {f"x{number}": values for number, values in enumerate(noise)}
        scores.append(analyse(spec("x0 ~ .", THREE_FOLDS, **keys), **columns).winner.metrics.cv.r_squared)
    assert np.mean(scores) <= 0


def test_a_refit_searches_the_whole_formula_again(analyse):
    keys = {"formula": "y ~ (a + b + c + e + g)^2", "stepwise": "forward"}
    refitted = analyse(spec(evaluation={"split": 0.4, "refit": True}, **keys), **ROWS)
    assert refitted.refit.steps == analyse(spec(**keys), **ROWS).reported.steps != refitted.winner.steps


def test_a_search_takes_no_shortcut_and_says_that_it_flatters(analyse, report_text):
    keys = spec("y ~ a + b + c + e", stepwise="backward")
    found = analyse(keys, **ROWS)
    assert found.performance.leave_one_out is None
    assert found.reported.kept_in["a"] == found.reported.folds == 10 > found.reported.kept_in["e"]
    assert "the p-values flatter" in report_text(keys, **ROWS).partition("\nData\n")[0]


def test_a_penalized_report_claims_no_evidence(report_text):
    text = report_text(spec("y ~ a + b + c + e", penalty={"rule": "1se"}), **ROWS)
    assert "within one standard error" in text and "Set to zero:" in text
    assert not any(words in text for words in ("95% CI", "p =", "p <", "R²"))


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_no_penalty_on_many_rows_gives_the_glm(analyse, family):
    x, z, noise = np.random.default_rng(4).normal(size=(3, 6000))
    y = (x + z / 2 + noise > 0).astype(int)
    plain, free = (
        [row.estimate for row in analyse(spec("y ~ x + z", family=family, **keys), x=x, z=z, y=y).reported.coefficients]
        for keys in ({}, {"penalty": {"lambda": 0}})
    )
    assert free == pytest.approx(plain, rel=1e-5)


def test_rows_of_no_weight_change_no_penalized_fit(analyse):
    keys = {"formula": "count ~ a + b", "family": "poisson", "penalty": {"lambda": 0.1}}
    weighted = analyse(spec(weights="used", **keys), **ROWS, used=(np.arange(70) < 50).astype(int))
    first = analyse(spec(**keys), **{name: values[:50] for name, values in ROWS.items()})
    estimates = ([row.estimate for row in one.reported.coefficients] for one in (weighted, first))
    assert next(estimates) == pytest.approx(next(estimates))


@pytest.mark.parametrize("method", ["pcr", "pls"])
def test_every_component_gives_least_squares(analyse, method):
    plain, reduced = (
        analyse(spec("y ~ a + b + c", THREE_FOLDS, **keys), **ROWS).winner.metrics.cv.rmse
        for keys in ({}, {"learner": {"method": method, "components": 3}})
    )
    assert reduced == pytest.approx(plain)


@pytest.mark.parametrize(
    "learner",
    ["knn", "lda", "qda", "naive_bayes", "tree", *({"method": m, "trees": 8} for m in ("random_forest", "boosting"))],
    ids=str,
)
def test_a_learner_finds_the_predictor_of_classes(analyse, learner):
    x, z = np.random.default_rng(1).normal(size=(2, 120))
    grade = np.array(["low", "mid", "top"])[np.digitize(x, [-0.5, 0.5])]
    model = analyse(spec("grade ~ z + x", THREE_FOLDS, learner=learner), grade=grade, x=x, z=z).winner
    assert model.metrics.cv.accuracy > 0.8
    assert list(model.importance) == ["x", "z"]


def test_a_learner_is_never_scored_on_its_own_rows(analyse, report_text):
    keys = spec("y ~ e", learner={"method": "knn", "k": 1}) | {"report": {"preset": "coursework"}}
    found = analyse(keys, **ROWS)
    assert list(found.winner.metrics.sets) == ["cv"] and found.performance.scores.r_squared < 0
    assert "Training" not in report_text(keys, **ROWS)


def test_a_learner_that_can_predict_no_held_out_row_is_refused(analyse):
    names = [f"case {number}" for number in range(len(ROWS["y"]))]
    with pytest.raises(InputError, match="scored only on held-out rows"):
        analyse(spec("y ~ a + name", learner="knn"), **ROWS, name=names)


def test_a_challenger_answers_whether_flexibility_helps(report_text):
    x, noise = np.random.default_rng(3).normal(size=(2, 150))
    models = {"line": "y ~ x", "near": {"formula": "y ~ x", "learner": "knn", "sweep": {"k": [5, 40]}}}
    assert "A flexible model predicts better" in report_text({"models": models}, x=x, y=3 * np.abs(x) + noise / 3)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"penalty": "lasso", "family": "gamma"}, "gaussian, binomial or poisson"),
        ({"penalty": "lasso", "std_errors": "HC3"}, "does not apply"),
        ({"penalty": {"lamda": 1}}, 'Did you mean "lambda"'),
        ({"penalty": "ridge", "sweep": {"alpha": [2]}}, "cannot be 2"),
        ({"stepwise": "both", "family": "quasipoisson"}, "does not apply"),
        ({"learner": {"method": "knn", "trees": 5}}, "which takes k"),
        ({"learner": {"method": "knn", "k": 100}}, "at most 70"),
        ({"learner": "knn", "weights": "w"}, "apply only to"),
    ],
)
def test_what_cannot_be_done_is_refused(analyse, keys, words):
    with pytest.raises(InputError, match=words):
        analyse(spec("count ~ a + b", **keys), **ROWS)


def test_the_command_gives_the_same_results_twice(run, tmp_path):
    pd.DataFrame(ROWS).to_csv(tmp_path / "rows.csv", index=False)
    models = ("penalty: lasso", "stepwise: both", "learner: {method: random_forest, trees: 5}")
    lines = [f"  m{number}: {{models: {{formula: y ~ a + b + g, {keys}}}}}" for number, keys in enumerate(models)]
    (tmp_path / "spec.yaml").write_text("\n".join(["data: rows.csv", "analyses:", *lines]))
    built = run("build", "spec.yaml", "-f", "pdf", "--quiet", cwd=tmp_path)
    assert (built.returncode, built.stderr) == (0, "")
    assert run("verify", next(tmp_path.rglob("spec.pdf")), "--data", "rows.csv", cwd=tmp_path).returncode == 0
