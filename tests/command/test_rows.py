"""Predictions, fitted values and residuals under a DataFrame's index."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import reportgen

RNG = np.random.default_rng(2)
N = 90
FRAME = pd.DataFrame({"x": RNG.normal(size=N), "z": RNG.normal(size=N), "g": RNG.choice(list("abcdef"), N)})
FRAME["y"] = np.exp(FRAME.x + (FRAME.g < "c") + RNG.normal(size=N) / 2)
FRAME["won"] = (FRAME.x + RNG.logistic(size=N) > 0).astype(int)
FRAME["grade"] = pd.qcut(FRAME.y, 3, ["low", "middle", "high"])
FRAME.index = pd.Index([f"p{number}" for number in RNG.permutation(N)], name="person")
FRAME.loc["p3", "x"] = np.nan
USED = FRAME.drop("p3")

KINDS = [
    "log(y) ~ x + g",
    "log(y) ~ x + (1 | g)",
    "Surv(y, won) ~ x + strata(g)",
    {"formula": "won ~ x", "family": "binomial"},
    {"formula": "grade ~ x", "family": "ordinal"},
    {"formula": "grade ~ x", "family": "multinomial"},
    {"formula": "y ~ x + z", "penalty": "lasso"},
    {"formula": "y ~ x + z", "stepwise": "both"},
    {"formula": "y ~ x", "absorb": ["g"]},
]


@pytest.mark.parametrize("model", KINDS, ids=str)
def test_every_kind_keeps_the_index(model):
    report = reportgen.build({"models": model}, FRAME)
    fitted, residuals = report.fitted(), report.residuals()
    assert fitted.index.equals(USED.index)
    assert residuals.index.equals(USED.index)
    assert np.abs(residuals.mean()).max() < 0.1
    predicted = report.predict(FRAME[["x", "z", "g"]][::-1])
    assert predicted.index.equals(FRAME.index[::-1])
    assert pd.isna(predicted.fit["p3"])
    own = predicted.filter(like="probability_") if fitted.ndim > 1 else predicted.fit
    expected = np.exp(fitted) if "log(y)" in model else fitted
    assert own.loc[USED.index].to_numpy() == pytest.approx(expected.to_numpy())


def test_residuals_and_ratios_are_the_usual_ones():
    report = reportgen.build({"models": KINDS[3]}, FRAME)
    oracle = smf.logit("won ~ x", FRAME).fit(disp=0)
    assert report.residuals().to_numpy() == pytest.approx(oracle.resid_dev.to_numpy())
    assert report.residuals(type="pearson").to_numpy() == pytest.approx(oracle.resid_pearson.to_numpy())
    assert report.coefficients().odds_ratio["x"] == pytest.approx(np.exp(oracle.params["x"]))
    with pytest.raises(reportgen.InputError, match="deviance, response"):
        report.residuals(type="martingale")


@pytest.mark.parametrize("model", ["log(y) ~ x + g", {"formula": "log(y) ~ x", "absorb": ["g"]}])
def test_residuals_are_on_the_scale_of_the_left_side(model):
    expected = smf.ols("np.log(y) ~ x + g", FRAME).fit().resid
    assert reportgen.build({"models": model}, FRAME).residuals().to_numpy() == pytest.approx(expected.to_numpy())


def test_predict_derives_as_the_data_did_and_needs_only_the_models_columns():
    data = {"derive": {"centred": "z - mean(z)"}, "filter": "z > -1"}
    report = reportgen.build({"data": data, "models": {"a": "y ~ centred", "b": "y ~ x"}}, FRAME)
    kept = USED[USED.z > -1]
    assert report.fitted("a").index.equals(kept.index)
    assert report.predict(kept[["z"]].head(2), "a").fit.to_numpy() == pytest.approx(report.fitted("a")[:2].to_numpy())
    with pytest.raises(reportgen.InputError, match='no column "x"'):
        report.predict(kept[["z"]], "b")


def test_a_frame_can_stand_under_predict(tmp_path):
    new = USED.tail(5)
    report = reportgen.build({"analyses": {"one": {"models": "y ~ x", "predict": new}}}, FRAME)
    assert report.predictions().fit.equals(report.predict(new).fit)
    assert report.predictions().index.equals(new.index)
    (script,) = report.save(tmp_path / "a.R")
    assert "First save the rows as new.csv" in script.read_text()


def test_the_report_names_rows_by_their_index(run, tmp_path):
    odd = FRAME.assign(z=FRAME.z.where(FRAME.index != "p7", 40))
    report = reportgen.build({"models": "z ~ x"}, odd)
    assert "p7" in str(report.findings().facts.tolist())
    report.save(tmp_path / "a.pdf")
    odd.to_csv(tmp_path / "a.csv", index=False)
    assert run("verify", tmp_path / "a.pdf", "--data", tmp_path / "a.csv").returncode == 0


def test_written_lists_every_file_of_a_batch(tmp_path):
    spec = {"models": "y ~ x", "batch": "won", "predict": USED}
    written = reportgen.run(spec, FRAME, out=tmp_path, formats=["json", "csv"], workers=1).written
    assert written[0].name == "index.html"
    assert sorted(written) == sorted(path for path in tmp_path.iterdir() if path.is_file())
    assert len(written) == 5


def test_aggregated_rows_do_not_take_the_labels_of_the_frame():
    frame = pd.DataFrame({"g": list("aabbcc"), "y": [1, 2, 4, 3, 7, 9]}, list("uvwxyz"))
    report = reportgen.build({"data": {"aggregate": {"by": "g", "sum": "y"}}, "models": "y ~ 1"}, frame)
    assert report.residuals().index.tolist() == [1, 2, 3]
