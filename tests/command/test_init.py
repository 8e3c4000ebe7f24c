from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.starter import write_starter
from reportgen.starter.draft import draft
from reportgen.starter.reading import peek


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


@pytest.mark.parametrize("typed", ["exports", "exports/*.csv"])
def test_a_starter_for_exports_reads_them_all(frame, tmp_path, monkeypatch, typed):
    monkeypatch.chdir(tmp_path)
    Path("exports").mkdir()
    for week in (0, 1):
        frame[["size: m²", "price"]].iloc[week::2].to_csv(f"exports/week-{week}.csv", index=False)
    spec, _ = write_starter(Path(typed), "price", None)
    assert spec == Path("exports.yaml")
    assert reportgen.build(spec).results()["data"]["rows_used"] == len(frame)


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


def drafted(frame, folder, response=None):
    frame.to_csv(folder / "d.csv", index=False)
    return draft(peek(folder / "d.csv", response), response)


@pytest.fixture
def survey():
    rng = np.random.default_rng(5)
    age = rng.integers(18, 80, 200)
    items = {f"q{i}": np.clip(age / 30 + rng.normal(1, 1, 200), 1, 5).round() for i in range(1, 7)}
    return pd.DataFrame({"age": age, "sex": rng.choice(["f", "m"], 200), **items})


@pytest.mark.parametrize(
    "compute",
    [
        lambda items: items.sum(axis=1),
        lambda items: items.sum(axis=1) + 7 * (items.index % 50 == 0),
        lambda items: items.mean(axis=1).round(1),
        lambda items: items @ [1, -1, 2, 0.5, 1, -1] + 12,
        lambda items: items.prod(axis=1),
        lambda items: (100 * items.q1 * items.q2 * items.q3 / items.q4**2 / items.q5 / items.q6).round(1),
        lambda items: items.max(axis=1),
    ],
    ids=["sum", "mistyped", "mean", "weighted", "product", "ratio", "largest"],
)
@pytest.mark.parametrize("gaps", [False, True])
def test_a_response_is_not_explained_by_its_own_items(survey, tmp_path, compute, gaps):
    items = survey.columns[2:]
    if gaps:
        survey[items] = survey[items].mask(np.random.default_rng(1).random((200, 6)) < 0.03)
    survey["result"] = compute(survey[items])
    assert drafted(survey, tmp_path, "result").predictors == ["age", "sex"]


def test_subtotals_bands_and_pass_marks_are_left_out_too(survey, tmp_path):
    survey["first"], survey["second"] = survey.iloc[:, 2:5].sum(axis=1), survey.iloc[:, 5:8].sum(axis=1)
    survey["total"] = survey["first"] + survey["second"]
    survey["band"] = pd.cut(survey.total, [0, 12, 17, 30], labels=["low", "middle", "high"])
    survey["failed"] = (survey.total < 15).astype(int)
    for response in ("total", "failed"):
        assert drafted(survey, tmp_path, response).predictors == ["age", "sex"]


def test_an_item_is_explained_by_the_other_items_but_not_their_total(survey, tmp_path):
    survey["total"] = survey.iloc[:, 2:].sum(axis=1)
    plan = drafted(survey, tmp_path, "q1")
    assert plan.tied == ["total"] and "q2" in plan.predictors


def test_a_total_with_only_its_items_is_refused(survey, tmp_path):
    items = survey.iloc[:, 2:]
    with pytest.raises(reportgen.InputError, match="computed from one another"):
        drafted(items.assign(total=items.sum(axis=1)), tmp_path, "total")


@pytest.mark.parametrize(("rows", "count", "noise"), [(200, 3, 0.02), (12, 5, 0.3), (40, 300, 0.3)])
def test_a_close_fit_is_no_arithmetic(tmp_path, rows, count, noise):
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(rng.normal(size=(rows, count)).round(3)).add_prefix("v")
    frame["y"] = (frame.v0 + frame.v1 + rng.normal(0, noise, rows)).round(2)
    assert drafted(frame, tmp_path).tied == []


def test_numbers_that_name_things_are_neither_response_nor_predictor(survey, tmp_path):
    rng = np.random.default_rng(6)
    frame = survey[["age"]].assign(phone_calls=rng.poisson(9, 200), visits_per_month=rng.poisson(4, 200))
    frame["y"] = rng.normal(size=200)
    named = {
        "Phone (home)": rng.integers(2_000_000, 9_999_999, 200),
        "reach": rng.integers(2 * 10**9, 9 * 10**9, 200),
        "ZipCode": rng.integers(10_000, 10_090, 200),
        "Order No.": rng.integers(100_000, 999_999, 200),
        "area": [f"{code:05}" for code in rng.integers(0, 20_000, 200)],
        "customer_number": rng.integers(1, 400, 200),
        "subj": np.arange(200) // 4 + 1,
        "n": np.arange(1, 201),
        "shuffled": rng.permutation(260)[:200],
    }
    plan = drafted(frame.assign(**named), tmp_path)
    assert (plan.response, plan.predictors, plan.codes) == ("y", ["age", "phone_calls", "visits_per_month"], [])
    assert plan.id == "n"


@pytest.mark.parametrize("name", ["year", "cycles"])
def test_a_scale_may_run_like_a_counter(tmp_path, name):
    frame = pd.DataFrame({name: range(1, 21), "y": np.random.default_rng(1).normal(size=20)})
    assert drafted(frame, tmp_path).predictors == [name]


@pytest.mark.parametrize("spoiled", [slice(4, 5), slice(4, None, 3)])
def test_a_response_that_cannot_be_read_is_refused_at_its_line(frame, tmp_path, spoiled):
    frame["price"] = frame.price.astype(str)
    frame.iloc[spoiled, -1] = "*******"
    with pytest.raises(reportgen.InputError, match=r'd\.csv:6: column "price".*\*{7}'):
        drafted(frame, tmp_path, "price")
    assert drafted(frame, tmp_path).unreadable == ["price"]


@pytest.mark.parametrize("purpose", ["coursework", "review", "schedule"])
@pytest.mark.parametrize(
    ("columns", "response"),
    [(["size: m²", "store", "price"], "price"), (["store", "sold"], "sold"), (["day", "price"], "price")],
)
def test_each_purpose_builds_as_written(frame, tmp_path, purpose, columns, response):
    frame["sold"] = (frame.price > frame.price.median()).astype(int)
    frame["day"] = pd.date_range("2025-01-01", periods=len(frame)).to_series().sample(frac=1, random_state=1).array
    frame[columns].to_csv(tmp_path / "d.csv", index=False)
    spec, plan = write_starter(tmp_path / "d.csv", response, tmp_path / "d.yaml", purpose)
    outcome = reportgen.run(spec, formats=["html"], as_of=plan.newest.get("day"))
    assert (len(outcome.written), outcome.errors, outcome.failures) == (1, [], [])
    mark = {"coursework": "Exercise 4", "review": "The sample", "schedule": "cross-validat"}[purpose]
    assert mark in outcome.written[0].read_text(encoding="utf-8")


def test_a_schedule_monitors_the_dates_and_says_how_to_run_on_old_data(frame, tmp_path, run):
    frame["day"] = pd.date_range(end="2025-06-30", periods=len(frame) // 5).repeat(5)
    frame.to_csv(tmp_path / "d.csv", index=False)
    done = run("init", "d.csv", "--for", "schedule", "-r", "price", cwd=tmp_path)
    assert "reportgen build d.yaml --as-of 2025-06-30 --open" in done.stdout
    assert len(reportgen.build(tmp_path / "d.yaml", as_of=date(2025, 6, 30)).predictions()) == 35
