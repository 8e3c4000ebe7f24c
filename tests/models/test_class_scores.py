"""The scores of a response of several classes, worked by hand."""

from math import log

import numpy as np
import pytest

from reportgen.formula import Name
from reportgen.metrics.classes import Classes
from reportgen.table import Column, Table

PREDICTED = np.array([[0.5, 0.25, 0.25], [0.2, 0.2, 0.6], [0.1, 0.1, 0.8], [0.4, 0.4, 0.2]])


def table(*values):
    return Table({"y": Column("number", np.array(values, float))}, np.arange(1, len(values) + 1))


def test_scores_and_confusion():
    target = Classes.learn(Name("y"), table(10, 2, 1)).target(table(1, 2, 10, 1))
    scores = target.score(PREDICTED)
    assert scores.log_loss == pytest.approx(-log(0.5 * 0.2 * 0.8 * 0.4) / 4)
    assert scores.brier == pytest.approx((0.375 + 1.04 + 0.06 + 0.56) / 4)
    assert scores.accuracy == 0.75
    confusion = target.confusion(PREDICTED)
    assert (confusion.classes, confusion.counts) == (("1", "2", "10"), ((2, 0, 0), (0, 0, 1), (0, 0, 1)))


def test_the_baseline_predicts_the_shares():
    rows = table(1, 2, 10, 1)
    target = Classes.learn(Name("y"), rows).target(rows)
    baseline = target.baseline(np.broadcast_to(target.constant_prediction, (4, 3)))
    assert (baseline.log_loss, baseline.accuracy) == pytest.approx((1.5 * log(2), 0.5))


def test_a_class_that_the_fit_never_saw_is_a_mistake_and_a_missing_one_is_not_scored():
    target = Classes.learn(Name("y"), table(10, 2, 1)).target(table(1, 7, np.nan, 1))
    scores = target.score_known(PREDICTED)
    assert (scores.n, scores.accuracy, scores.brier) == pytest.approx((3, 2 / 3, (0.375 + 1.44 + 0.56) / 3))
