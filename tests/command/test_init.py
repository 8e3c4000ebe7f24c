import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.starter import write_starter


@pytest.fixture
def frame():
    rng = np.random.default_rng(2)
    n = 300
    size = rng.normal(50, 10, n).round(1)
    return pd.DataFrame(
        {
            "id": np.arange(n) + 100,
            "name": [f"unit {i}" for i in range(n)],
            "store": rng.integers(1, 6, n),
            "size: m²": size,
            "feet": size * 10.76,
            "constant": 1,
            "sparse": np.where(rng.random(n) < 0.7, np.nan, rng.random(n)),
            "sensor": np.where(rng.random(n) < 0.05, -999, rng.normal(20, 3, n).round(1)),
            "price": np.exp(size / 20 + rng.normal(0, 0.3, n)).round(2),
        }
    )


def started(frame, folder, response=None):
    frame.to_csv(folder / "d.csv", index=False)
    spec, _ = write_starter(folder / "d.csv", response, folder / "d.yaml")
    return reportgen.build(spec).results()


def test_it_picks_sensible_predictors_and_tries_a_log(frame, tmp_path):
    results = started(frame, tmp_path)
    variables = {variable["name"]: variable["kind"] for variable in results["data"]["variables"]}
    assert set(variables) in ({"price", "store", "sensor", size} for size in ("size: m²", "feet"))
    assert variables["store"] == "factor"
    assert results["data"]["rows_used"] == (frame.sensor != -999).sum()
    assert results["selected"] == "logged"
    assert set(results["plan"]["sizes"]) == {"train", "test"}


@pytest.mark.parametrize(
    ("family", "simulate"),
    [
        ("binomial", lambda rng: rng.choice(["no", "yes"], 300)),
        ("poisson", lambda rng: rng.poisson(1, 300)),
        ("negative_binomial", lambda rng: rng.negative_binomial(1, 0.1, 300)),
        ("gaussian", lambda rng: rng.normal(size=300)),
    ],
)
def test_the_family_suits_the_response(frame, tmp_path, family, simulate):
    frame["outcome"] = simulate(np.random.default_rng(3))
    assert {model["family"] for model in started(frame, tmp_path, "Outcome")["models"]} == {family}


def test_a_column_computed_from_the_response_is_no_predictor(frame, tmp_path):
    frame["log price"] = np.log(frame.price)
    assert "log price" not in [variable["name"] for variable in started(frame, tmp_path, "price")["data"]["variables"]]


def test_whole_amounts_with_zeros_are_not_taken_for_counts(frame, tmp_path):
    frame["balance"] = (100 * (frame.price - 6)).clip(0).round()
    assert [model["name"] for model in started(frame, tmp_path)["models"]] == ["linear", "square root"]


def test_few_rows_get_few_predictors_and_leave_one_out(frame, tmp_path):
    results = started(frame.head(12), tmp_path)
    assert len(results["data"]["variables"]) == 2
    assert results["plan"]["folds_kind"] == "loo"


def test_it_never_overwrites(run, frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    assert "reportgen build d.yaml" in run("init", "d.csv", cwd=tmp_path).stdout
    (tmp_path / "d.yaml").write_text("mine")
    assert run("init", "d.csv", cwd=tmp_path).returncode == 2
    assert (tmp_path / "d.yaml").read_text() == "mine"


def test_a_response_of_many_categories_is_refused(frame, tmp_path):
    with pytest.raises(reportgen.InputError, match="300 categories"):
        started(frame, tmp_path, "name")
