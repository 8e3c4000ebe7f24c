import numpy as np
import pytest

from reportgen.analyses.regression.exploration.describe import describe
from reportgen.histograms import histogram
from reportgen.results.exploration import Boxes, Scatter, Shares
from reportgen.sampling import sample_rows
from tests.checks.test_simulations import clean


def test_a_sample_is_bounded_sorted_repeatable_and_keeps_the_extremes(rng):
    first, second = rng.normal(size=(2, 50_000))
    second[::3] = np.nan
    rows = sample_rows(50_000, first, second, np.full(50_000, np.nan), np.zeros(50_000))
    assert len(rows) == 2000
    assert np.all(np.diff(rows) > 0)
    assert {*np.argsort(first)[:10], *np.argsort(first)[-10:], np.nanargmin(second), np.nanargmax(second)} <= {*rows}
    assert np.array_equal(sample_rows(50_000, first), sample_rows(50_000, first))
    assert np.array_equal(sample_rows(7, first[:7]), np.arange(7))


@pytest.mark.parametrize(("centre", "scale"), [(0, 1), (1e14, 100), (0, 1e-9), (5, 0)])
def test_descriptives_and_histograms_at_any_scale(rng, centre, scale):
    values = centre + scale * rng.exponential(size=70_002)
    found = describe("x", values, np.arange(len(values)))
    five = (found.minimum, found.lower_quartile, found.median, found.upper_quartile, found.maximum)
    assert five == pytest.approx(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), rel=1e-14, abs=0)
    assert (found.mean, found.sd) == pytest.approx((values.mean(), (values - centre).std(ddof=1)), rel=1e-9, abs=0)
    assert found.histogram.heights.sum() == pytest.approx(len(values))


def test_histograms_lose_no_value_to_rounding(rng):
    for _ in range(300):
        values = np.round(rng.normal(rng.normal(), rng.exponential(), rng.integers(1, 60)), 1)
        assert histogram(values).heights.sum() == len(values)


def test_a_histogram_of_small_counts_has_a_bar_for_each():
    assert histogram(np.array([0.0, 0, 1, 3])).heights.tolist() == [2, 1, 0, 1]


def test_predictors_are_ranked_and_drawn_by_kind(analyse, rng):
    data = {**clean(rng, 200), "gear": rng.integers(3, 6, 200), "unused": rng.normal(size=200)}
    spec = {"models": {"main": "y ~ z + factor(gear) + x"}, "evaluation": {"split": {"train": 0.7, "test": 0.3}}}
    exploration = analyse(spec, **data).exploration
    assert exploration.ranked == ("x", "z", "gear")
    assert [type(relation) for relation in exploration.relations] == [Scatter, Scatter, Boxes]
    assert np.bincount(exploration.relations[0].sets).tolist() == [140, 0, 60]
    assert exploration.relations[2].five[0, 2] == np.median(data["y"][data["gear"] == 3])
    assert exploration.factors[0].counts == tuple(np.bincount(data["gear"])[3:])
    assert exploration.correlations.names == ("y", "z", "x")
    assert exploration.correlations.matrix[0][2] == pytest.approx(np.corrcoef(data["y"], data["x"])[0, 1])


def test_a_binary_response_is_drawn_as_shares_of_its_event(analyse, rng):
    data = clean(rng, 200, "binomial")
    spec = {"models": {"main": {"formula": "y ~ g", "family": "binomial"}}}
    exploration = analyse(spec, g=data["g"], y=np.where(data["y"], "yes", "no")).exploration
    (shares,) = exploration.relations
    assert isinstance(shares, Shares)
    assert exploration.event == "yes"
    assert shares.share == pytest.approx([data["y"][data["g"] == level].mean() for level in "abc"])


def test_trials_and_whole_weights_count_cases(analyse):
    columns = {"x": [1, 2, 3, 4], "won": [0, 1, 0, 1], "n": [5, 2, 3, 10], "hits": [1, 2, 2, 4]}

    def counts(formula, **options):
        exploration = analyse({"models": {"m": {"formula": formula, **options}}}, **columns).exploration
        return exploration.cases, exploration.events

    assert counts("won ~ x", family="binomial", weights="n") == (20, 12)
    assert counts("cbind(hits, n - hits) ~ x", family="binomial") == (20, 9)
    assert counts("hits ~ x", family="poisson", weights="n") == (20, None)
    assert counts("won ~ x", family="binomial") == (None, 2)
    assert counts("hits ~ x", weights="n") == (None, None)


def test_what_is_shown_counts_cases_pools_rates_and_takes_logs(analyse):
    columns = {"g": ["10+", "10+", "5-9", "5-9"], "won": [0, 1, 0, 1], "n": [5, 15, 9, 1], "t": [1, 3, 10, 30]}

    def shown(formula, **options):
        return analyse({"models": {"m": {"formula": formula, **options}}}, **columns).exploration.shown

    (shares,) = shown("won ~ g", family="binomial", weights="n").relations
    assert (shares.levels, shares.share.tolist()) == (("5-9", "10+"), [0.1, 0.75])
    (rates,) = shown("n ~ g + offset(log(t))", family="poisson").relations
    assert rates.share == pytest.approx([10 / 40, 20 / 4])
    logs = np.corrcoef(np.log(columns["n"]), np.log(columns["t"]))
    assert shown("log(n) ~ log(t)").correlations.matrix[0][1] == pytest.approx(logs[0, 1])
