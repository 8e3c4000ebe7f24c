"""Shuffles, sets, folds and scores equal R's."""

from dataclasses import asdict

import numpy as np
import pytest

from reportgen.resampling.shuffle import Shuffler

SPLIT = {"seed": 5, "split": {"train": 0.6, "validation": 0.2, "test": 0.2}, "cross_validation": {"folds": 4}}
DESIGNS = {
    "plain": {},
    "stratified": {"stratify": "g"},
    "quartiles": {"stratify": "y"},
    "grouped": {"group": "site"},
    "timed": {"time": "day"},
}


def assert_scores(scores, expected):
    assert {name: asdict(scores)[name] for name in expected} == pytest.approx(expected, rel=1e-7)


def test_shuffles_follow_r_and_go_on_in_the_same_stream(r):
    for case in r["shuffles"]:
        shuffler = Shuffler(case["seed"], case["sampler"])
        order = (shuffler.order(case["n"]) + 1).tolist()
        assert (order[:20], order[-5:]) == (case["head"], case["tail"])
        assert shuffler.shuffled(np.resize([1, 2, 3], 8)).tolist() == case["then"]


@pytest.mark.parametrize("design", DESIGNS)
def test_each_design_gives_the_scores_of_its_r_recipe(analyse, r, design):
    analysis = analyse({"models": {"m": "log(y) ~ x"}, "evaluation": SPLIT | DESIGNS[design]}, **r["data"])
    assert set(analysis.winner.metrics.sets) == set(r["held_out"][design])
    for name, scores in analysis.winner.metrics.sets.items():
        assert_scores(scores, r["held_out"][design][name])


def test_repeats_are_averaged_and_their_winners_counted(analyse, r):
    evaluation = {"seed": 5, "cross_validation": {"folds": 4, "repeats": 3}}
    analysis = analyse({"models": {"m": "log(y) ~ x", "flat": "y ~ 1"}, "evaluation": evaluation}, **r["data"])
    assert analysis.winner.metrics.cv.rmse == pytest.approx(r["repeated"])
    assert len(analysis.winner.metrics.cv.folds) == 12
    assert [standing.wins for standing in analysis.comparison.standings] == [3, 0]


def test_the_one_se_rule_has_the_standard_error_and_the_choice_of_its_r_recipe(analyse, r):
    models = {"line": "y ~ x", "groups": "y ~ x + g", "curve": "y ~ poly(x, 2) + g"}
    for case in r["one_se"]:
        folds = {"folds": 4, "repeats": case["repeats"]}
        evaluation = {"seed": 5, "cross_validation": folds, "select": {"rule": "one_se"}}
        analysis = analyse({"models": models, "evaluation": evaluation}, **r["data"])
        comparison = analysis.comparison
        assert (comparison.std_error, comparison.limit) == pytest.approx((case["std_error"], case["limit"]))
        assert (comparison.best, analysis.winner.name) == (case["best"], case["selected"])


def test_binary_scores_and_confusion_use_the_threshold(analyse, r):
    spec = {"models": {"m": {"formula": "won ~ x", "family": "binomial"}}, "evaluation": {"threshold": 0.3}}
    performance = analyse(spec, **r["data"]).performance
    assert_scores(performance.scores, r["binary"])
    counts = performance.classification.confusion
    assert [counts.true_negative, counts.false_positive, counts.false_negative, counts.true_positive] == r["confusion"]
    assert performance.gain.relative_gini == pytest.approx(2 * r["binary"]["auc"] - 1)
    roc, bins = performance.classification.roc, performance.classification.calibration
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(r["binary"]["auc"])
    assert sum(one.n * one.observed for one in bins) == pytest.approx(sum(r["data"]["won"]))


def test_counts_of_successes_score_as_one_row_for_each_trial(analyse, r):
    analysis = analyse({"models": {"m": {"formula": "cbind(hits, misses) ~ x", "family": "binomial"}}}, **r["data"])
    assert_scores(analysis.performance.scores, r["trials"])


def test_weighted_scores_agree_with_the_fit(analyse, r):
    analysis = analyse({"models": {"m": {"formula": "y ~ x", "weights": "w"}}}, **r["data"])
    assert_scores(analysis.performance.scores, r["weighted"])


def test_without_held_out_rows_leave_one_out_comes_from_the_leverages(analyse, r):
    assert analyse({"models": {"m": "y ~ x"}}, **r["data"]).performance.leave_one_out.rmse == pytest.approx(r["press"])


def test_nested_candidates_are_tested_in_either_order(analyse, r):
    (test,) = analyse({"models": {"big": "y ~ x + g", "small": "y ~ x", "z": "y ~ day"}}, **r["data"]).comparison.nested
    assert (test.smaller, test.larger, test.statistic) == ("small", "big", pytest.approx(r["nested"]))


def test_predictions_carry_intervals_flags_inputs_and_scores(analyse, r):
    new = {"x": [5, 12, 5, None], "g": ["east", "east", "south", "east"], "y": [8, None, 8, 8]}
    analysis = analyse({"models": {"m": "log(y) ~ x + g"}, "predict": {"columns": new}}, **r["data"])
    columns, summary = analysis.predictions.columns, analysis.prediction_summary
    for ours, theirs in {"fit": "fit", "pred_low": "lwr", "pred_high": "upr"}.items():
        assert columns[ours][:2] == pytest.approx(r["predicted"][theirs])
        assert np.isnan(columns[ours][2:]).all()
    assert columns["extrapolated"].tolist() == [False, True, False, False]
    assert columns["unseen_level"].tolist() == [False, False, True, False]
    assert columns["g"].tolist() == new["g"]
    assert (summary.incomplete, summary.scores.n, summary.coverage) == (1, 1, 1)
    assert summary.scores.rmse == pytest.approx(abs(8 - r["predicted"]["fit"][0]))
