"""Intervals, calibration and optimism, against R's answers from validation.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.metrics.intervals import with_intervals
from reportgen.metrics.sample import ScoredRows
from reportgen.metrics.targets import BinaryTarget, NumberTarget

R = json.loads(Path(__file__).with_name("validation.json").read_text())
ROWS = pd.DataFrame(R["data"])
SPLIT = {"split": {"column": "set"}, "threshold": 0.4}
LOGISTIC = {"formula": "y ~ x", "family": "binomial"}


def held_out(model, **evaluation):
    return reportgen.build({"models": model, "evaluation": SPLIT | evaluation}, ROWS).results()["performance"]


def agrees(found, expected):
    return [found["value"], found["low"], found["high"]] == pytest.approx(expected, rel=1e-5)


def page(tmp_path, spec, rows=ROWS):
    reportgen.build(spec, rows).save(tmp_path / "a.md", overwrite=True)
    return (tmp_path / "a.md").read_text(encoding="utf-8")


def intervals(target, predictions, groups=None):
    return with_intervals(target.score(predictions), ScoredRows(target, predictions, groups), 0.95).intervals


@pytest.mark.parametrize(("case", "formula"), [("plain", "y ~ x"), ("trials", "cbind(hits, trials - hits) ~ x")])
def test_binary_intervals_are_rs(case, formula):
    found, expected = held_out(LOGISTIC | {"formula": formula}), R[case]
    for name, ends in expected["scores"].items():
        assert agrees(found["scores"]["intervals"][name], ends), name
    for name, ends in expected["at_threshold"].items():
        assert agrees(found["classification"]["at_threshold"][name], ends), name
    assert found["classification"]["decision_curve"]["model"] == pytest.approx(expected["net_benefit"], abs=1e-9)
    assert found["scores"]["auc_low"] == pytest.approx(expected["scores"]["auc"][1])


def test_other_intervals_are_rs():
    found = held_out("v ~ x")["scores"]["intervals"]
    assert agrees(found["rmse"], R["rmse"])
    assert agrees(found["mae"], R["mae"])
    assert agrees(held_out("Surv(t, y) ~ x")["scores"]["intervals"]["concordance"], R["concordance"])
    grouped = held_out(LOGISTIC | {"weights": "w"}, group="g")["scores"]["intervals"]
    assert agrees(grouped["calibration_slope"], R["grouped_slope"])


def test_martingale_residuals_are_rs():
    found = reportgen.build({"models": "Surv(t, y) ~ x + strata(fold)"}, ROWS).residuals()
    assert found.tolist() == pytest.approx(R["martingale"], abs=1e-7)


def test_copies_within_a_group_add_no_precision():
    y, p = ROWS.y.to_numpy(float), 1 / (1 + np.exp(-ROWS.x.to_numpy()))
    copies = np.repeat(np.arange(len(y)), 5)
    once, grouped = intervals(BinaryTarget(y), p), intervals(BinaryTarget(y[copies]), p[copies], copies)
    for name, found in once.items():
        assert grouped[name].high - grouped[name].low == pytest.approx(found.high - found.low, rel=0.1), name


def test_intervals_cover_the_true_scores():
    random, truth = np.random.default_rng(3), {"rmse": 1, "mae": (2 / np.pi) ** 0.5, "r_squared": 0.5}
    draws = [intervals(NumberTarget(x + e), x) for x, e in random.normal(size=(600, 2, 80))]
    for name, value in truth.items():
        assert 0.92 < np.mean([one[name].low < value < one[name].high for one in draws]) < 0.98, name


@pytest.mark.parametrize("p", [np.linspace(0.1, 0.9, 20), np.full(20, 0.3), np.linspace(-0.1, 1.1, 20)])
def test_separated_constant_or_impossible_predictions_have_no_slope(p):
    assert "calibration_slope" not in intervals(BinaryTarget(np.repeat([0.0, 1.0], 10)), p)


def test_optimism_repeats_the_choice_as_r_does():
    models = {"small": LOGISTIC, "large": LOGISTIC | {"formula": "y ~ x + z"}}
    evaluation = {"cross_validation": {"column": "fold"}, "optimism": 20}
    found = reportgen.build({"models": models, "evaluation": evaluation}, ROWS).results()["optimism"]
    assert 0 < found["wins"]["large"] == R["optimism"]["wins"] < 20
    for name in ("auc", "calibration_slope"):
        assert found["scores"][name]["optimism"] == pytest.approx(R["optimism"][name], rel=1e-5)


def test_optimism_never_sees_the_test_rows():
    spec = {"models": ["v ~ x", "v ~ x + z"], "evaluation": SPLIT | {"optimism": 20}}
    changed = ROWS.assign(v=ROWS.v.where(ROWS.set == "train", -ROWS.v))
    assert reportgen.build(spec, ROWS).results()["optimism"] == reportgen.build(spec, changed).results()["optimism"]


@pytest.mark.parametrize(
    ("evaluation", "words"), [({"optimism": 5000}, "110,000 fits"), ({"optimism": 20, "time": "t"}, "in order")]
)
def test_optimism_is_refused_where_it_cannot_run(evaluation, words):
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.build({"models": ["v ~ x", "v ~ z"], "evaluation": evaluation}, ROWS)


def test_new_rows_are_judged_as_a_test_set(tmp_path):
    new = {"columns": ROWS[ROWS.set == "test"].to_dict("list")}
    spec = {"data": {"filter": 'set == "train"'}, "models": LOGISTIC, "predict": new, "evaluation": {"threshold": 0.4}}
    found, expected = reportgen.build(spec, ROWS).results()["new_performance"], held_out(LOGISTIC)
    for part in ("scores", "baseline", "classification", "gain"):
        assert found[part] == expected[part]
    assert all(id in page(tmp_path, spec) for id in ("new_performance_plots", "new_confusion"))
    assert "Corrected for optimism by the bootstrap" in page(tmp_path, spec | {"evaluation": {"optimism": 20}})


def test_only_the_preset_shows_more_than_the_main_interval(tmp_path):
    spec = {"models": LOGISTIC, "evaluation": SPLIT}
    short, long = page(tmp_path, spec), page(tmp_path, spec | {"report": {"preset": "prediction"}})
    assert short.count("{1:.3f} to {2:.3f}".format(*R["plain"]["scores"]["auc"])) >= 2
    for words in ("Decision curve", "Negative predictive value", "calibration slope"):
        assert words in long
        assert words not in short
