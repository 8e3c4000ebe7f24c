"""What the data and diagnostics sections say, on ordinary and awkward input."""

import re

import numpy as np
import pytest
from scipy.special import expit

from reportgen.models.glm.checks import CHECKS
from reportgen.pipeline import read_all, render, study_all
from tests.checks.test_simulations import FAULTS, MODELS, clean
from tests.conftest import job_for

SECTIONS = [{"use": "data"}, {"use": "diagnostics"}]


@pytest.fixture
def say(report_text):
    def said(model, columns, preset="review", **spec):
        report = {"sections": SECTIONS, "preset": preset}
        text = report_text({"models": {"main": model}, "report": report, **spec}, **columns)
        assert not re.search(r"\bnan\b|\bNone\b|\binf\b|= —| [.,;](\s|$)", text), text
        return text

    return said


def test_a_clean_model_is_not_said_to_be_proved(say):
    text = say("y ~ x + z + g", clean(np.random.default_rng(2), 100))
    assert "No check detected a problem" in text
    assert "That does not prove the assumptions" in text
    assert text.count("Nothing detected") == 6


@pytest.mark.parametrize("code", FAULTS)
def test_every_failure_is_worded_on_page_one_and_given_a_remedy(report_text, rng, code):
    family, spoil = FAULTS[code]
    spec = {"models": {"main": MODELS[family]}, "predict": {"columns": {"x": [0.1], "z": [0.1], "g": ["a"]}}}
    text = report_text(spec, **spoil(rng, clean(rng, 200, family)))
    remedy = {
        "non_linearity": "poly(x, 2) in place of x",
        "non_constant_variance": "std_errors: HC3",
        "non_normality": "skewed to the right",
        "serial_correlation": "evaluation.time",
        "collinearity": "without one of the two",
        "influential_rows": "Row 1 pulls the fit hard",
        "aliased": "Remove z from the formula",
        "perfect_fit": "derived from it",
        "rows_lost": "Leaving z out of every formula",
        "too_few_rows": "a formula with fewer terms",
        "separation": "merge that level into another",
        "overdispersion": "family: quasipoisson",
    }
    assert remedy[code] in text
    assert "What limits trust" in text


def test_a_fit_that_does_not_settle_is_advised_a_steadier_link(say):
    data = {"x": np.arange(1, 13), "y": [1.61, 0.28, 0.37, 0.01, 89.96, 17.48, 0.45, 6.93, 2.03, 0.26, 11.53, 0.47]}
    model = {"formula": "y ~ x", "family": "gamma"}
    assert "Use link: log" in say({**model, "link": "identity"}, data)
    assert "did not settle" not in say({**model, "link": "log"}, data)


def test_every_check_is_tried_and_documented(pytestconfig):
    assert set(CHECKS) == {*FAULTS, "non_convergence"}
    page = (pytestconfig.rootpath / "docs" / "checks.md").read_text(encoding="utf-8")
    codes = [file.stem for file in (pytestconfig.rootpath / "templates" / "prose" / "findings").glob("*.txt")]
    assert [code for code in {*codes, *CHECKS} if f"| `{code}` |" not in page] == []


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "quasipoisson", "gamma", "negative_binomial"])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0 + x", "y ~ g", "y ~ s(x) + g", "y ~ x + I(2 * x) + z"])
def test_awkward_fits_are_checked(say, rng, family, formula):
    data = clean(rng, 60, {"quasipoisson": "poisson", "negative_binomial": "poisson"}.get(family, family))
    model = {"formula": formula, "family": family, "weights": "w", "link": "log" if family == "gamma" else None}
    text = say(model, {**data, "w": np.resize([0, 1, 2, 1], 60)}, "coursework")
    assert "on the 45 rows that it was fitted to" in text
    assert "Residual plots for the model" in text


@pytest.mark.parametrize(("n", "said"), [(2, "No row is left over"), (3, "Too few rows"), (5, "Too few rows to tell")])
def test_a_handful_of_rows(say, n, said):
    assert said in say("y ~ x", {"x": [1, 2, 4, 5, 7][:n], "y": [2.1, 3.9, 7.7, 10.4, 13.8][:n]})


def test_rows_are_accounted_for(say, rng):
    data = clean(rng, 100)
    data["x"][:4], data["z"][2:5] = np.nan, np.nan
    text = say("y ~ x + z", {**data, "row": np.arange(100)}, data={"filter": "row < 90"})
    assert "The data have 100 rows. The filter row < 90 left out 10 rows." in text
    assert "Missing values ruled out 5 more rows (some lack more than one value: 4 in x, 3 in z)." in text
    assert "That leaves 85 for" in text


def test_an_unusual_file_says_how_it_was_read(say, tmp_path):
    lines = ["Yields", "", "größe;y", *(f"{row},5;{row * row % 7}" for row in range(12))]
    (tmp_path / "plots.csv").write_text("\n".join(lines), encoding="utf-8")
    text = say("y ~ größe", {}, data=str(tmp_path / "plots.csv"))
    assert "read with semicolons between columns, decimal commas and the column names in row 3" in text
    assert str(tmp_path) not in text


def test_dates_logicals_and_shares(say, rng):
    days = np.datetime64("2024-01-01") + np.arange(61)
    hits = rng.binomial(9, expit(np.linspace(-1, 1, 61)))
    data = {"day": days.astype(str), "wet": np.arange(61) % 3 == 0, "hits": hits, "misses": 9 - hits}
    text = say({"formula": "cbind(hits, misses) ~ day + wet", "family": "binomial"}, data, evaluation={"time": "day"})
    assert "The values of day run from 2024-01-01 to 2024-03-01" in text
    assert "wet | FALSE (40), TRUE (21)" in text
    assert "(by day)" in text
    assert "In 34% of the rows, wet is TRUE" in say({"formula": "wet ~ hits", "family": "binomial"}, data)


def test_many_predictors_and_levels_stay_short(say, rng):
    data = {f"x{number}": rng.normal(size=600) for number in range(40)}
    data |= {"g": [f"level {row % 100}" for row in range(600)], "y": 3 * data["x37"] + rng.normal(size=600)}
    text = say("y ~ .", data)
    assert "Not shown: 29 predictors" in text
    assert "\nx37 | " in text
    assert "100 levels of 6 rows each" in text


def test_every_exhibit_on_request_can_be_placed_and_drawn(rng):
    ids = """correlations pairs histograms box_plots level_counts relations vif residuals_fitted scale_location leverage
    cooks_distance residual_histogram qq residual_order binned_residuals influential_rows
    data_overview residual_plots"""
    text = "\n\n".join(f"{{{{ show.{id} }}}}" for id in ids.split())
    data = clean(rng, 60, "poisson")
    data["y"][0] = 200
    job = job_for(
        {"models": {"main": MODELS["poisson"]}, "report": {"sections": [{"title": "All", "text": text}]}}, data
    )
    rendered = render(job, study_all(job, read_all(job)), ["html"])
    (page,) = rendered.files.values()
    assert [id for id in ids.split() if f'id="{id}"'.encode() not in page] == []
