"""What the method, comparison, performance and predictions sections say."""

import re

import numpy as np
import pytest

RNG = np.random.default_rng(11)
X = RNG.uniform(1, 5, 150)
DATA = {
    "x": X,
    "y": np.exp(1 + 0.6 * X + RNG.normal(0, 0.2, 150)),
    "bent": (X - 3) ** 3 + RNG.normal(0, 1, 150),
    "won": np.where(RNG.random(150) < 1 / (1 + np.exp(6 - 2 * X)), "yes", "no"),
    "g": RNG.choice(["a", "b", "c"], 150),
    "site": RNG.integers(0, 14, 150),
}
THREE_SETS = {"split": {"train": 0.5, "validation": 0.25, "test": 0.25}}


def text_of(report_text, models, evaluation=None, preset="review", **more):
    spec = {"models": models, "evaluation": evaluation or {}, "report": {"preset": preset}} | more
    return report_text(spec, **DATA).replace("\u00a0", " ")


def test_a_sweep_names_its_winner_its_tie_and_its_test_ratio(analyse, report_text):
    models = {"curve": {"formula": "bent ~ poly(x, degree)", "sweep": {"degree": "1..5"}}}
    text = text_of(report_text, models, THREE_SETS)
    analysis = analyse({"models": models, "evaluation": THREE_SETS}, **DATA)
    test = analysis.winner.metrics.test
    assert "75 for training, 37 for validation and 38 for testing" in text
    assert f"{analysis.winner.formula} has the lowest validation RMSE" in text
    assert "The models with degree 3 to 5 are in a near tie" in text
    assert f"the RMSE is {test.rmse / test.sd:.3f} times the SD of bent" in text


def test_a_logged_response_is_never_ranked_by_aic_and_predicts_medians(report_text):
    new = {"columns": {"x": [3, 9]}}
    text = text_of(report_text, {"plain": "y ~ x", "logged": "log(y) ~ x"}, predict=new)
    assert "AIC and the fits’ own R² are left out" in text
    assert "medians, not means" in text
    assert "On the log scale, R² is" in text
    assert re.search(r"The predicted median of y is \S+ where x is 3", text)
    assert "extrapolated" in text
    assert "A lower AIC is better" in text_of(report_text, {"line": "y ~ x", "more": "y ~ x + g"})


def test_smeared_predictions_are_not_called_medians(report_text):
    text = text_of(report_text, {"m": {"formula": "log(y) ~ x", "smearing": True}}, predict={"columns": {"x": [3]}})
    assert "the predicted mean of y" in text
    assert "medians, not means" not in text


@pytest.mark.parametrize("formula", ["bent ~ x", "bent ~ x + sin(x) + cos(x) + sin(2 * x) + cos(2 * x) + sin(3 * x)"])
def test_coursework_lists_the_coefficients_of_each_fold(analyse, report_text, formula):
    evaluation = {"cross_validation": {"folds": 3}}
    assert "predicted each fold" not in text_of(report_text, {"m": formula}, evaluation)
    text = text_of(report_text, {"m": formula}, evaluation, "coursework")
    folds = analyse({"models": {"m": formula}, "evaluation": evaluation}, **DATA).performance.fold_coefficients
    assert len(folds) == 3
    assert all(f"| {fold['x']:#.3g}" in text for fold in folds)


def test_many_candidates_and_many_new_rows_give_bounded_tables(report_text):
    models = {"power": {"formula": "y ~ I(x^p)", "sweep": {"p": [step / 10 for step in range(1, 61)]}}}
    text = text_of(report_text, models, THREE_SETS, predict={"columns": {"x": X.tolist()}})
    assert "The leading 12 of 60 candidates" in text
    assert "the first 20 of 150 new rows" in text
    assert "\n0.1 |" not in text


@pytest.mark.parametrize(
    ("evaluation", "phrase"),
    [
        ({"group": "site", **THREE_SETS}, "keeping together the rows that share a value of site"),
        ({"group": "site", "cross_validation": {"folds": "loo"}}, "each of the 14 values of site"),
        ({"stratify": "x", **THREE_SETS, "refit": True}, "fitted again to all 150 rows"),
        ({"time": "x", **THREE_SETS, "cross_validation": {"folds": 3}}, "4 consecutive periods of x"),
        ({"cross_validation": {"folds": 4, "repeats": 3}}, "Over the 3 repeats, line scored best in 3"),
        ({"cross_validation": {"column": "g"}, "select": {"rule": "one_se"}}, "within one standard error"),
        ({"select": {"model": "flat", "metric": "mae"}}, "named in the spec"),
    ],
)
def test_each_design_is_described(report_text, evaluation, phrase):
    assert phrase in text_of(report_text, {"flat": "y ~ 1", "line": "y ~ x"}, evaluation, "coursework")


@pytest.mark.parametrize("metric", ["log_loss", "auc", "accuracy", "brier"])
def test_a_binary_report_names_the_event_and_the_threshold(report_text, metric):
    models = {name: {"formula": f"won ~ {name}", "family": "binomial"} for name in ("g", "x")}
    text = text_of(report_text, models, {"threshold": 0.4, "select": {"metric": metric}}, "coursework")
    assert "x (won ~ x) has the" in text
    assert "at a threshold of 0.4" in text
    assert "Actual | Predicted yes | Predicted no" in text


def test_a_ranking_that_one_wild_row_decides_is_called_so(report_text):
    x = np.r_[X[:-1], 40]
    spec = {"models": {"flat": "y ~ 1", "line": "y ~ x"}, "evaluation": {"split": {"column": "set"}}}
    text = report_text(spec, x=x, y=X + DATA["bent"] / 20, set=["train"] * 75 + ["validation"] * 75)
    assert "flat (y ~ 1) has the lower" in text
    assert "line comes closer in most rows" in text


def test_many_levels_stay_out_of_the_side_by_side_table(report_text):
    text = text_of(report_text, {"line": "y ~ x", "sites": "y ~ x + factor(site)"}, preset="coursework")
    assert re.search(r"site\)?\W+No\W+Yes", text)


def test_a_spec_that_holds_nothing_out_has_no_section_on_performance_unless_it_asks(report_text):
    models = {"m": {"formula": "won ~ x", "family": "binomial"}}
    assert "Performance" not in text_of(report_text, models)
    assert "ROC curve" in text_of(report_text, models, show=["roc_curve"])
    listed = report_text({"models": models, "report": {"sections": ["performance"]}}, **DATA)
    assert "Actual | Predicted yes | Predicted no" in listed


def test_an_offset_gets_no_credit(analyse, report_text):
    rng = np.random.default_rng(3)
    exposure, fold = np.exp(rng.uniform(1, 7, 60)), np.arange(60) % 3
    columns = {"t": exposure, "y": rng.poisson(0.3 * exposure), "noise": rng.normal(size=60), "fold": fold}
    model = {"formula": "y ~ noise + offset(log(t))", "family": "poisson"}
    spec = {"models": {"m": model}, "evaluation": {"cross_validation": {"column": "fold"}}}
    analysis, y = analyse(spec, **columns), columns["y"]
    rates = np.array([y[fold != k].sum() / exposure[fold != k].sum() for k in range(3)])
    assert analysis.performance.offset_only.rmse == pytest.approx(np.sqrt(np.mean((y - rates[fold] * exposure) ** 2)))
    performance = analysis.performance
    assert performance.baseline.rmse > 10 * performance.benchmark.rmse
    assert performance.scores.rmse == pytest.approx(performance.benchmark.rmse, rel=0.2)
    text = report_text(spec, **columns)
    assert "for one common rate" in text
    assert "R²" not in text


def test_an_outcome_far_outside_its_interval_is_on_page_one(report_text):
    def summary(actual):
        new = {"columns": {"x": [2, 3], "y": [9, actual]}}
        return text_of(report_text, {"m": "log(y) ~ x"}, predict=new).partition("\nData")[0]

    assert "For new row 2, the actual y of 90 lies far above its 95% prediction interval" in summary(90)
    assert "On 2 new rows with known outcomes" in summary(17)


def test_a_gap_that_gives_up_much_of_the_gain_is_no_near_tie(analyse):
    rng = np.random.default_rng(2)
    x, noise = rng.normal(size=(2, 5000))
    comparison = analyse({"models": {"flat": "y ~ 1", "line": "y ~ x"}}, x=x, y=0.1 * x + noise).comparison
    assert comparison.standing("flat").tied
    assert [one.name for one in comparison.near_ties] == ["line"]


def test_coursework_states_the_hypotheses_and_the_decision(report_text):
    text = text_of(report_text, {"line": "bent ~ x", "more": "bent ~ x + g"}, preset="coursework")
    assert "F(2, 146) =" in text
    assert "we fail to reject the null hypothesis" in text


def test_a_derived_square_is_not_described(report_text):
    spec = {"data": {"derive": {"square": "x^2"}}, "models": {"m": "y ~ x + square"}}
    text = report_text(spec, x=np.r_[np.nan, X[1:]], y=DATA["y"])
    assert "Missing values of x ruled out 1 row" in text
    assert "square" not in text.partition("The numeric variables")[2].partition("Method")[0]


def test_a_sweep_beside_other_predictors_draws_each_candidates_curve(analyse):
    models = {"curve": {"formula": "bent ~ ns(x, df = k) + g + site", "sweep": {"k": [1, 4]}}}
    curves = analyse({"models": models, "evaluation": THREE_SETS}, **DATA).comparison.curves
    straight, bent = curves.lines.values()
    assert np.polyfit(curves.grid, straight, 2)[0] == pytest.approx(0, abs=1e-9)
    assert np.abs(bent - (curves.grid - 3) ** 3).mean() < 0.6
