"""Hypotheses, means, marginal effects and Type III tests, against the numbers of make_expected.R."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
R = json.loads((HERE / "expected.json").read_text())


def cases(question):
    return [(model, name) for model, own in R[question].items() for name in own]


def column(rows, field):
    return [row[field] for row in rows]


@pytest.fixture(scope="module")
def models(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("questions")
    done = run("build", HERE / "questions.yaml", "-f", "json", "-f", "md", "-o", out)
    assert done.returncode == 0, done.stderr
    return {model["name"]: model for model in json.loads((out / "questions.json").read_text())["models"]}


@pytest.mark.parametrize(("model", "name"), cases("means"))
def test_means_and_their_pairs(models, model, name):
    levels, pairs = (models[model]["means"][name][part] for part in ("levels", "pairs"))
    found = {
        "estimate": column(levels, "estimate"),
        "std_error": column(levels, "std_error"),
        "response": column(column(levels, "response"), "value"),
        "pairs": sorted(column(pairs, "estimate")),
        "p_value": sorted(column(pairs, "p_value")),
        "low": sorted(column(pairs, "conf_low")),
    }
    for field, expected in R["means"][model][name].items():
        tolerance = 1e-3 if field == "low" else 1e-6  # R's qtukey has four digits
        assert found[field] == pytest.approx(expected, rel=1e-6, abs=tolerance), field


@pytest.mark.parametrize(("model", "name"), cases("hypotheses"))
def test_hypotheses(models, model, name):
    test = models[model]["hypotheses"][name]
    assert [test["statistic"], test["p_value"]] == pytest.approx(R["hypotheses"][model][name], rel=1e-6)


@pytest.mark.parametrize("term", R["effects"])
def test_marginal_effects(models, term):
    (effect,) = (one for one in models["logit"]["marginal_effects"] if one["term"] == term)
    assert [effect["estimate"], effect["std_error"]] == pytest.approx(R["effects"][term], rel=1e-6)


@pytest.mark.parametrize("model", R["type3"])
def test_type_three_tests(models, model):
    tests = [row for row in models[model]["anova_type3"] if row["term"] != "Residuals"]
    assert column(tests, "statistic") == pytest.approx(R["type3"][model], rel=1e-6)


def test_sums_of_squares_and_effect_sizes_do_not_depend_on_the_errors(models):
    for model in (models["linear"], models["robust"]):
        assert column(model["anova_type3"], "sum_sq") == pytest.approx(R["sum_sq"])
        assert column(model["effect_sizes"], "partial_eta_squared") == pytest.approx(R["eta"])


def test_knots_and_bootstrap_errors(models):
    model = models["logged"]
    assert model["knots"][0]["interior"] == pytest.approx(R["knots"])
    formula = {row["term"]: row["std_error"] for row in model["coefficients"]}
    assert model["bootstrap_std_errors"] == pytest.approx(formula, rel=0.3)
